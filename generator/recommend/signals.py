"""A shortlist of the community's pages for each reader, and the signals that rank it.

Every step keeps only so many neighbours, terms or pages, so a reader costs about the same in a
community of any size.
"""

from enum import IntEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from generator.recommend.matrices import (
    TINY,
    Flags,
    Floats,
    Integers,
    Matrix,
    per_cell,
    products_at,
    strongest,
    transposed,
    unit_rows,
    values_at,
    with_values,
)
from generator.recommend.neighbours import Neighbourhood, recent_pages
from generator.recommend.saves import Ledger, Saves
from generator.recommend.topics import Topics, Wording, with_categories

TERMS_PER_PERSON = 150
MEMBERS_PER_TAG = 100
TAGS_COMPARED = 15
BORROWED_TAGS = 0.5  # the weight of the tags that others gave to a reader's pages
SHORTLISTED = 50  # by each way of finding pages; twice as many by close neighbours
RELATED_COSINE = 0.05
SAVE_QUANTILES = np.array([1, 3, 5, 7]) / 8
FRESH_DAYS = 100
DAY = 86_400


class Signal(IntEnum):
    CLOSE = 0
    WIDE = 1
    SECOND_HAND = 2
    SAME_TAGS = 3
    TAGS = 4
    TITLE = 5
    POPULARITY = 6
    STALENESS = 7  # how long before the reader's newest bookmark the page had its day
    EXPERIENCE = 8  # how many bookmarks the reader has; it counts only with another signal


class Shortlists(Struct, frozen=True):
    pages: Matrix  # readers by pages; only which cells are filled matters
    signals: Floats  # a row for each Signal, and a column for each of those cells
    alike: Flags  # for each cell, whether the page's tags or title resemble the reader's


class Community:
    """The members' bookmarks, indexed to find neighbours and pages."""

    def __init__(self, ledger: Ledger, saves: Saves, wording: Wording) -> None:
        self._ledger = ledger
        self._wording = wording
        self._savers = saves.savers()
        self._save_times = _save_times(saves)
        self._usual_sizes = np.log(np.percentile(saves.sizes().clip(1), [5, 50, 95]))
        self.neighbourhood = Neighbourhood(saves)
        self._tags = Topics(with_categories(saves.tags_by_page(), ledger), self._savers)
        self._titles = Topics(wording.titles[ledger.page_titles], self._savers)
        habits = with_categories(saves.by_person() @ saves.tags, ledger)
        habits = self._tags.vectors(habits, TERMS_PER_PERSON)
        self._members_by_tag = strongest(transposed(habits), MEMBERS_PER_TAG)

    def shortlists(self, own: Saves, members: Integers, circles: Matrix) -> Shortlists:
        """`own` holds some readers' bookmarks, and `members` their numbers in the community."""
        recent = recent_pages(own)
        tags, words = self._profiles(own, recent)
        tag_alike = strongest(tags, TAGS_COMPARED) @ self._members_by_tag
        votes = self.neighbourhood.votes(recent, members, circles, tag_alike)
        saved = own.pages()
        pages = _best_unsaved(votes.close, saved, 2 * SHORTLISTED)
        for found in (
            votes.wide,
            votes.same_tags,
            self._tags.search(tags),
            self._titles.search(words),
        ):
            pages = pages + _best_unsaved(found, saved, SHORTLISTED)
        pages.sort_indices()
        tag_cosines = products_at(tags, self._tags.pages, pages)
        title_cosines = products_at(words, self._titles.pages, pages)
        signals = {
            Signal.CLOSE: _standing(values_at(votes.close, pages), pages),
            Signal.WIDE: _standing(values_at(votes.wide, pages), pages),
            Signal.SECOND_HAND: _standing(values_at(votes.second_hand, pages), pages),
            Signal.SAME_TAGS: _standing(values_at(votes.same_tags, pages), pages),
            Signal.TAGS: _standing(tag_cosines, pages),
            Signal.TITLE: _standing(title_cosines, pages),
            Signal.POPULARITY: np.log(self._savers[pages.indices]) / 3,
            Signal.STALENESS: self._staleness(own, pages),
            Signal.EXPERIENCE: per_cell(pages, self._experience(own)),
        }
        alike = np.maximum(tag_cosines, title_cosines) >= RELATED_COSINE
        return Shortlists(pages, np.array([signals[s] for s in Signal], np.float32), alike)

    def _profiles(self, own: Saves, recent: Matrix) -> tuple[Matrix, Matrix]:
        """Each reader as a vector of tags, and as one of words to look for in titles."""
        by_recency = own.by_person(own.recency())
        tag_counts = by_recency @ own.tags
        used = self._tags.vectors(with_categories(tag_counts, self._ledger), TERMS_PER_PERSON)
        tags = used + BORROWED_TAGS * unit_rows(recent @ self._tags.pages)
        word_counts = by_recency @ self._wording.titles[own.title] + tag_counts @ self._wording.tags
        return tags, self._titles.vectors(word_counts, TERMS_PER_PERSON)

    def _staleness(self, own: Saves, pages: Matrix) -> Floats:
        newest = np.zeros(own.people)
        np.maximum.at(newest, own.person, own.time)
        times = self._save_times[pages.indices]
        days = (per_cell(pages, newest)[:, None] - times).clip(0) * (times != 0) / DAY
        return np.asarray(np.log1p(days / FRESH_DAYS).mean(axis=1) / 2, np.float32)

    def _experience(self, own: Saves) -> Floats:
        """Held to the range of the members, as nothing can be learnt about what lies outside it."""
        low, middle, high = self._usual_sizes
        return np.asarray(np.log(own.sizes().clip(1)).clip(low, high) - middle, np.float32)


def _save_times(saves: Saves) -> NDArray[np.float64]:
    """For each page, four times that stand for all those at which it was saved."""
    savers = saves.savers()[:, None]
    times = np.append(saves.time[np.lexsort((saves.time, saves.page))], 0)
    places: Integers = savers.cumsum(axis=0) - savers + (savers * SAVE_QUANTILES).astype(int)
    return times[places]


def _best_unsaved(scores: Matrix, saved: Matrix, limit: int) -> Matrix:
    is_new = values_at(saved, scores) == 0
    return strongest(with_values(scores, scores.data * is_new), limit)


def _standing(values: Floats, cells: Matrix) -> Floats:
    """The root of each value's share of the reader's best, which puts all on one scale."""
    readers = per_cell(cells, np.arange(cells.shape[0]))
    best = np.full(cells.shape[0], TINY, np.float32)
    np.maximum.at(best, readers, values)
    return np.asarray(np.sqrt(values / best[readers]))
