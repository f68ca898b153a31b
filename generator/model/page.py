"""A page as it was fetched, and as it was read."""

from typing import Literal

from msgspec import Struct

from generator.model.drop import Drop

Language = Literal["ja", "en"]


class Document(Struct, frozen=True):
    """A page's bytes, with the headers that bear on reading them."""

    url: str  # after redirects
    body: bytes
    content_type: str = ""
    robots_header: str = ""  # X-Robots-Tag


class Emphasis(Struct, frozen=True):
    """How one page uses one emphasis tag (Yoshida and Inoue, 5.2)."""

    tag: str
    count: int
    sentences: tuple[str, ...]  # the first two that carry the tag


class Page(Struct, frozen=True):
    """What Annai reads in a page. It depends on no theme, so it is read once and cached."""

    url: str
    title: str = ""
    language: Language = "ja"
    text: str = ""  # the main text, one block to a line
    sentences: tuple[str, ...] = ()  # the key sentences
    quotable: bytes = b""  # a byte for each line of `text`: 1 where key sentences may come from it
    published: str = ""  # YYYY-MM-DD, where the page says
    listed_urls: tuple[str, ...] = ()  # the targets of its link collections
    list_text: str = ""  # the text of those collections
    mainly_link_list: bool = False
    emphasis: tuple[Emphasis, ...] = ()  # only under `method: paper`
    snippet_limit: int | None = None  # characters that may be quoted; 0 for nosnippet
    dropped: Drop | None = None
