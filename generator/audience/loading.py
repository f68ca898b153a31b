"""Gathering everything that recommendations are made from."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from generator.audience import privacy
from generator.audience.categories.loading import load_categories
from generator.audience.community import Community, read_community
from generator.audience.exports import Saved, read_export
from generator.audience.feeds import load_feeds
from generator.audience.hatena.loading import Neighbourhood, add_neighbours, load_neighbourhood
from generator.context import Context
from generator.model.audience import Audience, Bookmark, Candidate, Reader
from generator.settings.audience import UserSettings

Feeds = Mapping[str, Sequence[Candidate] | None]


async def load_audience(context: Context) -> tuple[Audience, frozenset[str]]:
    """The audience, and the ids of the users whose feed or Hatena failed."""
    users = context.settings.users
    if not users:
        return Audience((), {}, {}), frozenset()
    rows = read_community(context.settings.community, context.report.warn)
    feeds, hatena = await asyncio.gather(
        load_feeds(context), asyncio.gather(*(load_neighbourhood(user, context) for user in users))
    )
    community = {name: kept for name, all_ in rows.items() if (kept := privacy.not_private(all_))}
    readers = [
        _join(user, rows.get(user.id, ()), neighbourhood, feeds, community, context)
        for user, neighbourhood in zip(users, hatena, strict=True)
    ]
    if withheld := add_neighbours(community, hatena):
        readers = [replace(each, also_saved=[*each.also_saved, *withheld]) for each in readers]
    categories = await load_categories(readers, community, context)
    failed = frozenset(
        user.id
        for user, neighbourhood in zip(users, hatena, strict=True)
        if neighbourhood.failed or any(feeds[location] is None for location in user.feeds)
    )
    return Audience(readers, community, categories), failed


def _join(
    user: UserSettings,
    rows: Sequence[Bookmark],
    hatena: Neighbourhood,
    feeds: Feeds,
    community: Community,
    context: Context,
) -> Reader:
    """The user as a reader. What they share is added to the community."""
    if user.bookmarks or user.hatena:
        exports = (read_export(path, context.report.warn).saved for path in user.bookmarks)
        saved = privacy.merged(chain(*exports, map(Saved, hatena.own)))
        reader = privacy.as_reader(user, saved, also_saved=[row.url for row in rows])
        if shared := privacy.shared_part(user, saved, context.settings.crawl.allow_networks):
            community[user.id] = privacy.each_page_once([*community.get(user.id, ()), *shared])
    else:
        saved = list(map(Saved, rows))
        reader = privacy.as_reader(user, saved)
    if not reader.bookmarks and not hatena.failed:
        context.report.warn(f"user {user.id}: nothing to go on: {_why_empty(user, saved)}")
    return replace(
        reader,
        member=user.id if user.id in community else None,
        candidates=[each for location in user.feeds for each in feeds[location] or ()],
    )


def _why_empty(user: UserSettings, saved: Sequence[Saved]) -> str:
    if saved:
        return "every bookmark is private; `use_private: true` lets them shape this user's page"
    if user.bookmarks or user.hatena:
        return f"their {'export' if user.bookmarks else 'Hatena feed'} has no web bookmarks"
    return "no row of `community` has this id; check it, or give them `bookmarks` or `hatena`"
