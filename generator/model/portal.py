"""The finished portal, as the templates see it. Every `id` is a safe, unique folder name."""

from msgspec import Struct
from msgspec.structs import replace

from generator.model.page import Language

OTHER = "other"  # the folder of a theme's その他; no sense takes this id


class Link(Struct, frozen=True, omit_defaults=True):
    url: str  # http(s), spelt as it was found
    title: str = ""
    sentences: tuple[str, ...] = ()
    published: str = ""  # YYYY-MM-DD, where the page says
    added: str = ""  # when the portal first listed it, as 2027-01-04T09:00:00Z
    reason: str = ""  # on a user's page
    note: str = ""  # the editor's, as plain text
    pinned: bool = False
    dead_on: tuple[str, ...] = ()  # the days on which builds found it dead; empty if alive
    unoffered_since: str = ""  # the day from which no source has offered it
    by_editor: bool = False  # only themes.yaml offers it
    own_title: str | None = None  # where the editor gave it another
    home: str = ""  # the sense it was found in, where the editor lists it elsewhere

    def uncorrected(self) -> "Link":
        title = self.title if self.own_title is None else self.own_title
        return replace(self, title=title, own_title=None, home="", note="", pinned=False)


class Guide(Struct, frozen=True):
    """What the editor wrote for a theme or a sense."""

    intro: str = ""  # Markdown
    keeper: str = ""
    further_reading: tuple[Link, ...] = ()


class Sense(Struct, frozen=True):
    id: str
    label: str
    words: tuple[str, ...]
    links: tuple[Link, ...]  # best first
    guide: Guide = Guide()


class Theme(Struct, frozen=True):
    id: str
    title: str
    keywords: tuple[str, ...]
    language: Language
    senses: tuple[Sense, ...]  # in the order to show
    other: tuple[Link, ...]
    guide: Guide = Guide()
    redirects: dict[str, str] = {}  # a former sense's id -> its successor's, or "" for the theme


class UserPage(Struct, frozen=True):
    id: str
    name: str
    interests: tuple[str, ...]
    recommendations: tuple[Link, ...]  # best first


class Portal(Struct, frozen=True):
    title: str
    description: str
    url: str  # ends in a slash; "" if unknown
    language: Language
    themes: tuple[Theme, ...]
    users: tuple[UserPage, ...]
