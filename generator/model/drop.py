"""Why a page is left out."""

from enum import StrEnum

from msgspec import Struct


class Cause(StrEnum):
    GONE = "dead link"
    NO_SUCH_HOST = "no such host"
    UNAVAILABLE = "unavailable"
    NOT_CACHED = "not in the cache"
    FORBIDDEN_ADDRESS = "address not allowed"
    ROBOTS = "disallowed by robots.txt"
    NOINDEX = "noindex"
    OVER_LIMIT = "over a limit"
    NOT_HTML = "not a web page"
    UNDECODABLE = "damaged encoding"
    UNREADABLE = "could not be read"
    NO_CONTENT = "no real content"
    LINK_LIST = "mainly a link list"
    OFF_TOPIC = "not about the keywords"
    DUPLICATE = "duplicate"
    EXCLUDED = "excluded by the editor"
    AGED_OUT = "no longer offered by any source"


class Drop(Struct, frozen=True):
    cause: Cause
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}" if self.detail else str(self.cause)


DEAD = frozenset({Cause.GONE, Cause.NO_SUCH_HOST})
# These say nothing about the page, so a listed link stays as it was.
INCONCLUSIVE = frozenset({Cause.UNAVAILABLE, Cause.NOT_CACHED, Cause.UNREADABLE})
