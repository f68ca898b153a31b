"""What the community's pages are about, by their tags or by the words of their titles."""

import numpy as np

from generator.recommend.matrices import (
    Integers,
    Matrix,
    Numbering,
    column_counts,
    from_cells,
    raised,
    scale_columns,
    scale_rows,
    strongest,
    transposed,
    unit_rows,
)
from generator.recommend.saves import Ledger
from generator.recommend.words import words_of

CATEGORY_SHARE = 0.3  # of a tag's weight, added to its categories between them
TERMS_PER_PAGE = 100
PAGES_PER_TERM = 100
TERMS_SEARCHED = 15
POPULARITY_POWER = 0.3
MAX_TITLES_READ = 50_000  # of the most saved pages: titles cost far more time than tags


class Topics:
    """Pages as unit TF-IDF vectors of terms, and the best pages for each term."""

    def __init__(self, counts: Matrix, savers: Integers) -> None:
        pages_with_term = column_counts(counts)
        rarity = np.log((np.count_nonzero(savers) + 1) / np.maximum(pages_with_term, 1))
        self._rarity = np.where(pages_with_term, rarity, 0)
        self.pages = self.vectors(counts, TERMS_PER_PAGE)
        standing = scale_rows(self.pages, savers**POPULARITY_POWER)
        self._pages_by_term = strongest(transposed(standing), PAGES_PER_TERM)

    def vectors(self, counts: Matrix, terms: int) -> Matrix:
        return unit_rows(strongest(scale_columns(raised(counts, 0.5), self._rarity), terms))

    def search(self, vectors: Matrix) -> Matrix:
        """For each vector, some pages that suit it, roughly scored."""
        return strongest(vectors, TERMS_SEARCHED) @ self._pages_by_term


def with_categories(tag_counts: Matrix, ledger: Ledger) -> Matrix:
    """Yoshida and Inoue's widening of tags by Wikipedia's categories (4.2), made gradual."""
    links = ledger.categories
    shares = CATEGORY_SHARE / np.maximum(np.diff(links.indptr), 1)
    return tag_counts + tag_counts @ scale_rows(links, shares) if links.nnz else tag_counts


class Wording:
    """The words of titles and of tags, as far as they occur in the titles of the main pages."""

    def __init__(self, ledger: Ledger) -> None:
        main = np.unique(ledger.page_titles[ledger.community.by_popularity()[:MAX_TITLES_READ]])
        self._words = Numbering()
        self._words.numbers(w for n in main.tolist() for w in words_of(ledger.titles.spellings[n]))
        read = np.union1d(main, ledger.readers.title)
        self.titles = self._table(ledger.titles.spellings, read)
        self.tags = self._table(ledger.tags.spellings, np.arange(len(ledger.tags.spellings)))

    def _table(self, texts: list[str], read: Integers) -> Matrix:
        known = self._words.__contains__
        table = self._words.table(filter(known, words_of(texts[n])) for n in read.tolist())
        return from_cells(read, np.arange(len(read)), 1, (len(texts), len(read))) @ table
