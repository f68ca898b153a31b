"""A theme's question, and its pages divided by sense."""

from msgspec import Struct

from generator.model.drop import Drop
from generator.model.page import Language


class DeclaredSense(Struct, frozen=True):
    """A sense that the editor describes by words, example pages or both."""

    label: str
    words: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()  # spelt as in Page.url


class Query(Struct, frozen=True):
    keywords: tuple[str, ...]
    language: Language
    known_names: tuple[str, ...] = ()  # a disambiguation page's entries, such as パス (球技)
    declared: tuple[DeclaredSense, ...] = ()


class Pick(Struct, frozen=True):
    """A page as one group lists it."""

    url: str  # Page.url
    title: str
    sentences: tuple[str, ...]
    why: str  # for `annai explain`, in English


class Group(Struct, frozen=True):
    """The pages that use the keywords in one sense, best first."""

    label: str
    words: tuple[str, ...]
    picks: tuple[Pick, ...]


class Split(Struct, frozen=True):
    """Every page given is in a group (in several only by the paper's rule), other or dropped."""

    groups: tuple[Group, ...]  # largest first
    other: tuple[Pick, ...]
    dropped: dict[str, Drop]
