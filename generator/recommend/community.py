"""The community's pages, in order of merit for each reader."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise

import numpy as np

from generator.recommend.blend import learn_weights, terms
from generator.recommend.finds import Find, Ranking
from generator.recommend.interests import TAG_SET_SIZE
from generator.recommend.matrices import Integers, column_counts, products_at, row, strongest
from generator.recommend.reasons import Basis
from generator.recommend.saves import Ledger
from generator.recommend.signals import Community, Signal
from generator.recommend.topics import Wording

MAIN_TAGS_PER_PAGE = 10
ON_TOPIC_BONUS = 0.5  # in log-odds, for a page whose main tags include one of the reader's


class CommunityRanking:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        wording = Wording(ledger)
        self._community = Community(ledger, ledger.community, wording)
        self._circles = self._community.neighbourhood.circles()
        self._weights = learn_weights(ledger, wording, self._circles)
        self._main_tags = strongest(ledger.community.tags_by_page(), MAIN_TAGS_PER_PAGE)
        self._tag_spread = column_counts(self._main_tags)
        self._savers = ledger.community.savers()
        self._popular = ledger.community.by_popularity()
        self._telling_tags = lru_cache(maxsize=1 << 16)(self._rank_tags)

    def rank(self, readers: Integers, interests: Sequence[Iterable[str]]) -> Iterator[Ranking]:
        """For each reader, with their folded tags most used first."""
        ledger = self._ledger
        own, members = ledger.readers.of(readers), ledger.member_of[readers]
        lists = self._community.shortlists(own, members, self._circles)
        top_tags = ledger.tags.table(
            [ledger.tags.spelling_of(tag) for tag in islice(tags, TAG_SET_SIZE)]
            for tags in interests
        )
        on_topic = products_at(top_tags, self._main_tags, lists.pages) > 0
        scores = self._weights @ terms(lists.signals) + ON_TOPIC_BONUS * on_topic
        by_pages = lists.signals[Signal.CLOSE] + lists.signals[Signal.WIDE] > 0
        by_tags = lists.signals[Signal.SAME_TAGS] > 0
        related = by_pages | lists.alike

        def finds(cells: Integers) -> Iterator[Find]:
            for cell in cells.tolist():
                page = lists.pages.indices.item(cell)
                if by_pages[cell]:
                    yield self._find(page, Basis.SIMILAR_READERS)
                else:
                    basis = Basis.SAME_TAGS if by_tags[cell] else Basis.COMMUNITY
                    yield self._find(page, basis, resembles=lists.alike.item(cell))

        for start, end in pairwise(lists.pages.indptr):
            cells = start + np.argsort(-scores[start:end], kind="stable")
            rest = chain(finds(cells[~related[cells]]), self._popular_finds())
            yield Ranking(finds(cells[related[cells]]), rest)

    def _popular_finds(self) -> Iterator[Find]:
        for page in map(int, self._popular):
            yield self._find(page, Basis.POPULAR if self._savers[page] > 1 else Basis.COMMUNITY)

    def _find(self, page: int, basis: Basis, resembles: bool = False) -> Find:
        key, url = self._ledger.page_keys[page], self._ledger.url(page)
        title = self._ledger.title(page)
        return Find(key, url, title, self._telling_tags(page), title, basis, "", resembles)

    def _rank_tags(self, page: int) -> tuple[str, ...]:
        """The page's main tags: the most used first, and of those the rarest elsewhere."""
        tags, counts = row(self._main_tags, page)
        order = np.lexsort((self._tag_spread[tags], -counts))
        return tuple(map(self._ledger.tag_keys.__getitem__, tags[order].tolist()))
