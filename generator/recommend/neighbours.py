"""The members who resemble a reader, and their votes for pages."""

import numpy as np
from msgspec import Struct
from scipy.sparse import vstack

from generator.recommend.matrices import (
    Integers,
    Matrix,
    blocks,
    per_cell,
    raised,
    scale_columns,
    scale_rows,
    strongest,
    transposed,
    with_values,
)
from generator.recommend.saves import Saves

PAGES_PER_PERSON = 300  # the newest
SAVERS_PER_PAGE = 300  # those with the fewest bookmarks, whose choice says most
CLOSE_NEIGHBOURS = 60
WIDE_NEIGHBOURS = 250
TAG_NEIGHBOURS = 40
CIRCLE_SIZE = 50
SECOND_HAND_NEIGHBOURS = 200


class Votes(Struct, frozen=True):
    """Readers by pages, from four kinds of neighbour."""

    close: Matrix  # the few who share most of the reader's recent pages
    wide: Matrix  # the many who share any
    second_hand: Matrix  # the close neighbours' own
    same_tags: Matrix


def recent_pages(saves: Saves) -> Matrix:
    return strongest(saves.pages(saves.recency()), PAGES_PER_PERSON)


class Neighbourhood:
    def __init__(self, saves: Saves) -> None:
        self._pages = raised(recent_pages(saves), 0)
        self._sizes = np.diff(self._pages.indptr).clip(1)
        # Sharing a page says less if many saved it, or if the member saves everything.
        by_page = transposed(scale_rows(self._pages, self._sizes**-0.5))
        by_page = scale_rows(by_page, saves.savers().clip(1) ** -0.5)
        self._members_by_page = strongest(by_page, SAVERS_PER_PAGE)

    def circles(self) -> Matrix:
        """Members by members: the nearest ones of each."""
        pages = scale_rows(self._pages, self._sizes**-0.5)
        circles = [
            _nearest(pages[members] @ self._members_by_page, members, CIRCLE_SIZE)
            for members in blocks(len(self._sizes))
        ]
        return raised(vstack(circles, format="csr"), 2)

    def votes(self, pages: Matrix, members: Integers, circles: Matrix, alike: Matrix) -> Votes:
        """For readers with these recent pages and member numbers, who tag like `alike`."""
        close = raised(_nearest(pages @ self._members_by_page, members, CLOSE_NEIGHBOURS), 2)
        wide = _nearest(raised(pages, 0) @ self._members_by_page, members, WIDE_NEIGHBOURS)
        second_hand = _nearest(close @ circles, members, SECOND_HAND_NEIGHBOURS)
        return Votes(
            close @ self._pages,
            scale_columns(wide, self._sizes**-0.25) @ self._pages,
            scale_columns(second_hand, self._sizes**-0.5) @ self._pages,
            raised(_nearest(alike, members, TAG_NEIGHBOURS), 3) @ self._pages,
        )


def _nearest(likeness: Matrix, members: Integers, limit: int) -> Matrix:
    is_other = likeness.indices != per_cell(likeness, members)
    return strongest(with_values(likeness, likeness.data * is_other), limit)
