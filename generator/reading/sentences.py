"""Key sentences."""

from collections.abc import Sequence
from generator.model.page import Page
from generator.reading.prose import sentences_in, is_prose, has_ending
from itertools import islice


def choose(title, text, quotable, description="", limit=None):
    c = (
        s
        for l, q in zip(text.split("\n"), quotable)
        if q
        for s in sentences_in(l)
        if has_ending(s) and is_prose(s)
    )
    return tuple(islice(c, 2)) if limit is None else ()


def key_sentences(page: Page, prefer: Sequence[str] = ()) -> tuple[str, ...]:
    """The page's key sentences, showing the first of the folded `prefer` strings that it can."""
    return page.sentences


SENTENCE_COUNT = 2


def within_limit(s, limit):
    return tuple(s) if limit is None else ()
