"""The limits on a page, and the check that spares the parser from markup that would stall it."""

import re
from collections import Counter, defaultdict

from generator.model.drop import Cause
from generator.reading.refusal import RefusedError

# A page past one of these is refused.
MAX_TAGS = 500_000
MAX_DEPTH = 400
MAX_UNCLOSED_TAGS = 10_000
MAX_REOPENED_CHARACTERS = 10_000_000
# These cut a page short.
MAX_TEXT = 200_000
MAX_LINES = 20_000
MAX_TITLE = 200
MAX_LISTED_URLS = 1_000
MAX_LINKS = 10_000

# With fewer tags than this, even the worst nesting parses in about a second.
_FEW_TAGS = 20_000
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_NEEDS_NO_END_TAG = frozenset(
    "a area base br col dd dt embed hr img input li link meta option p param source td th tr "
    "track wbr".split()
)
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)|<!--.*?(?:-->|\Z)", re.DOTALL)
_FORMATTING_WITH_ATTRIBUTES = re.compile(
    rf"<(?=[bcefinstu])(?:{'|'.join(sorted(_FORMATTING))})[\s/][^<>]*+", re.IGNORECASE | re.ASCII
)
_COPIES_REOPENED = 3  # of identical tags: the HTML standard's "Noah's Ark" clause


def check_markup(markup: str) -> None:
    """Refuse markup on which an HTML parser needs quadratic time or memory.

    It searches the open elements at each tag, and opens a copy of every unclosed formatting
    element in each new paragraph.
    """
    tags = markup.count("<")
    if tags > MAX_TAGS:
        raise RefusedError(Cause.OVER_LIMIT, f"more than {MAX_TAGS:,} tags")
    formatting = sum(map(len, set(_FORMATTING_WITH_ATTRIBUTES.findall(markup))))
    if tags > _FEW_TAGS or _COPIES_REOPENED * formatting * tags > MAX_REOPENED_CHARACTERS:
        _check_unclosed(markup)


def _check_unclosed(markup: str) -> None:
    unclosed: defaultdict[str, list[str]] = defaultdict(list)
    copies: Counter[tuple[str, str]] = Counter()
    depth = pending = reopened = 0
    for match in _TAG.finditer(markup):
        closes, name, attributes = match.groups("")
        name = name.lower()
        reopened += pending
        if not name or name in _NEEDS_NO_END_TAG or (closes and not unclosed[name]):
            continue
        step = -1 if closes else 1
        if closes:
            attributes = unclosed[name].pop()
        else:
            unclosed[name].append(attributes)
        depth += step
        if name in _FORMATTING:
            copies[name, attributes] += step
            if copies[name, attributes] + bool(closes) <= _COPIES_REOPENED:
                pending += step * (len(name) + len(attributes))
        if depth > MAX_UNCLOSED_TAGS:
            raise RefusedError(Cause.OVER_LIMIT, f"more than {MAX_UNCLOSED_TAGS:,} nested tags")
    if reopened > MAX_REOPENED_CHARACTERS:
        raise RefusedError(Cause.OVER_LIMIT, "too many unclosed formatting tags")
