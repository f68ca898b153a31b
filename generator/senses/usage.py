"""How one page uses the keywords: the little of its text that tells, split into words."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, islice

from msgspec import Struct

from generator.language.tokens import Token
from generator.language.words import tidy, tokenise
from generator.model.page import Page
from generator.senses.keywords import keyword_pattern, uses

# In characters of Japanese. Tokenising is most of the cost, and distant words say little.
OPENING = 120
REACH = 70
BUDGET = 700
ENGLISH_STRETCH = 3  # English takes about three times the characters to say as much
MOST_USES = 30  # counted on one page, for each keyword

Span = tuple[int, int]  # a slice of tokens or characters


class Usage(Struct, frozen=True):
    page: Page
    counts: tuple[int, ...]  # of each keyword, in the title and main text
    text: str  # the title, the opening, and the text round the keywords
    tokens: Sequence[Token]  # the same
    title_length: int  # in tokens
    mentions: Sequence[Span]  # the tokens that hold a keyword
    known: Sequence[Span]  # the tokens that spell a known name
    bound: Collection[int]  # the single tokens that are longer than the keyword they hold: 後醍醐


def find_uses(page: Page, keywords: Sequence[str]) -> list[list[Span]]:
    """For each keyword, its first places in `whole_text`."""
    text = whole_text(page)
    return [[use.span() for use in islice(uses(k, text), MOST_USES)] for k in keywords]


def whole_text(page: Page) -> str:
    return f"{page.title}\n{page.text}"


def read_usage(
    page: Page, places: Sequence[Sequence[Span]], keywords: Sequence[str], names: Sequence[str] = ()
) -> Usage:
    """`places` come from `find_uses`; `names` are longer names for the keywords' senses."""
    text = line_for_tokens(_excerpt(page, places))
    tokens = tokenise(text)
    ends = list(accumulate(len(token.text) for token in tokens))
    found = {token_span(ends, use): use[0] for k in keywords for use in uses(k, text)}
    bound = {
        a
        for (a, _), word in found.items()
        if not word.isascii() and len(tokens[a].text.strip()) > len(word)
    }
    known = [token_span(ends, m) for name in names for m in keyword_pattern(name).finditer(text)]
    title_length = bisect_left(ends, len(tidy(page.title)) + 1)
    return Usage(
        page, tuple(map(len, places)), text, tokens, title_length, sorted(found), known, bound
    )


def line_for_tokens(text: str) -> str:
    """Tidy text, with a mark where a line ended, so that no compound runs across it."""
    return tidy(text.replace("\n", " | "))


def token_span(ends: Sequence[int], match: re.Match[str]) -> Span:
    """The tokens that a match touches, given where each token ends."""
    return bisect_left(ends, match.start() + 1), bisect_left(ends, match.end()) + 1


def _excerpt(page: Page, places: Sequence[Sequence[Span]]) -> str:
    stretch = 1 if page.language == "ja" else ENGLISH_STRETCH
    reach, budget = REACH * stretch, BUDGET * stretch // len(places)
    windows = [(0, len(page.title) + OPENING * stretch)]
    for spans in places:
        windows += _first_windows([(max(0, a - reach), b + reach) for a, b in spans], budget)
    text = whole_text(page)
    return "\n".join(text[start:end] for start, end in _joined(sorted(windows)))


def _first_windows(windows: Sequence[Span], budget: int) -> Iterable[Span]:
    covered = 0
    for start, end in windows:
        yield start, end
        budget -= end - max(start, covered)
        covered = end
        if budget <= 0:
            return


def _joined(windows: Sequence[Span]) -> list[Span]:
    joined = [windows[0]]
    for start, end in windows[1:]:
        if start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
