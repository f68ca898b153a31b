"""Gathering everything that recommendations are made from."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from generator.audience import privacy
from generator.audience.categories.loading import load_categories
from generator.audience.community import read_community
from generator.audience.exports import Saved, read_export
from generator.context import Context
from generator.model.audience import Audience, Bookmark, Reader
from generator.settings.audience import UserSettings

Community = Mapping[str, Sequence[Bookmark]]


class _Loaded(Struct, frozen=True):
    reader: Reader
    members: Community  # what this user adds to the community
    failed: bool


async def load_audience(context: Context) -> tuple[Audience, frozenset[str]]:
    """The audience, and the ids of the users whose feed or Hatena failed."""
    users = context.settings.users
    if not users:
        return Audience((), {}, {}), frozenset()
    rows = read_community(context.settings.community, context.report.warn)
    loaded = await asyncio.gather(*(_load_user(u, rows.get(u.id, ()), context) for u in users))
    readers = [each.reader for each in loaded]
    community = _public(rows)
    for each in loaded:
        community.update(each.members)
    categories = await load_categories(readers, community, context)
    failed = frozenset(each.reader.id for each in loaded if each.failed)
    return Audience(readers, community, categories), failed


def _public(rows: Community) -> dict[str, Sequence[Bookmark]]:
    public = {name: [b for b in bookmarks if not b.private] for name, bookmarks in rows.items()}
    return {name: bookmarks for name, bookmarks in public.items() if bookmarks}


async def _load_user(user: UserSettings, rows: Sequence[Bookmark], context: Context) -> _Loaded:
    exports = [read_export(path, context.report.warn).saved for path in user.bookmarks]
    saved = privacy.merged(chain(*exports)) if exports else list(map(Saved, rows))
    reader = privacy.as_reader(user, saved)
    member = user.id if any(not row.private for row in rows) else None
    return _Loaded(replace(reader, member=member), {}, False)
