"""Reading a user's own bookmarks, in whichever format the file turns out to be."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from generator.audience import entries
from generator.audience.entries import Entry
from generator.audience.formats import table
from generator.model.audience import Bookmark
from generator.userfiles import BadRows


class Saved(Struct, frozen=True, gc=False):
    """One of a user's own bookmarks. Folder names stand apart from tags, as they are not public."""

    bookmark: Bookmark
    folders: tuple[str, ...] = ()


class Omission(Enum):
    OTHER_SCHEME = auto()
    BAD_ROW = auto()
    SECRET = auto()
    COMMENT = auto()


class Export(Struct, frozen=True):
    saved: list[Saved]
    omitted: Counter[Omission]


def read_export(path: Path, warn: Callable[[str], None]) -> Export:
    with BadRows(path, warn) as bad:
        return _checked(_entries(path, bad), bad)


def _entries(path: Path, bad: BadRows) -> Iterator[Entry]:
    return table.read_entries(path, bad)


def _checked(found: Iterable[Entry], bad: BadRows) -> Export:
    saved: list[Saved] = []
    omitted: Counter[Omission] = Counter()
    for entry in found:
        if url := entries.clean_url(entry.url):
            title, tags = entries.clean_title(entry.title), entries.clean_tags(entry.tags)
            time = entries.clean_time(entry.time, entry.line, bad)
            bookmark = Bookmark(url, title, tags, time, entry.private)
            saved.append(Saved(bookmark, entries.clean_tags(entry.folders)))
            omitted[Omission.SECRET] += url != entry.url.strip()
            omitted[Omission.COMMENT] += entry.has_comment
        elif entries.has_other_scheme(entry.url):
            omitted[Omission.OTHER_SCHEME] += 1
        else:
            bad.add(entry.line, entries.NOT_A_URL)
    return Export(saved, omitted)
