"""A candidate page, as a source offers it."""

from collections.abc import Callable

from msgspec import Struct

from generator.model.drop import Drop
from generator.model.page import Document

MAX_HITS_PER_THEME = 500  # from search services (Tamura and Shirai, 2.1)
MAX_PAGES_PER_THEME = 10_000  # with those from files, feeds and crawls


class Hit(Struct, frozen=True):
    url: str
    title: str = ""
    text: str | None = None  # given, so the page is not fetched
    load: Callable[[], Document | Drop] | None = None  # held locally, so it is not fetched either
    published: str = ""  # YYYY-MM-DD
    sense_name: str = ""  # its name on a disambiguation page
