"""Sorting out the pages that are not about the keywords, or that repeat another."""

import re
from collections.abc import Sequence
from statistics import median_low

from msgspec import Struct

from generator.model.drop import Cause, Drop
from generator.model.page import Page
from generator.model.split import Query
from generator.senses.duplicates import find_duplicates
from generator.senses.keywords import is_keyword, keyword_pattern, surroundings
from generator.senses.usage import Span, Usage, find_uses, read_usage, whole_text

SNIPPET_LENGTH = 400

_ELLIPSIS = re.compile(r"\.\.\.|…")


class Screening(Struct, frozen=True):
    usages: list[Usage]
    doubtful: list[tuple[Page, str]]  # with the reason
    dropped: dict[str, Drop]


def screen(query: Query, pages: Sequence[Page]) -> Screening:
    places = {page.url: find_uses(page, query.keywords) for page in pages}
    faults = {p.url: _off_topic(p, query.keywords) for p in pages if not any(places[p.url])}
    dropped = {url: Drop(Cause.OFF_TOPIC, fault) for url, fault in faults.items() if fault}
    copies = find_duplicates(page for page in pages if page.url not in dropped)
    dropped |= {url: Drop(Cause.DUPLICATE, f"of {original}") for url, original in copies.items()}
    kept = [page for page in pages if page.url not in dropped]
    # Several keywords may narrow one another or be synonyms: the pages themselves tell which.
    usual = median_low([_count_present(places[page.url]) for page in kept] or [0])
    names = [name for name in query.known_names if _is_longer_name(name, query.keywords)]
    usages, doubtful = [], []
    for page in kept:
        found = places[page.url]
        if _count_present(found) >= usual or _is_snippet(page):
            usages.append(read_usage(page, found, query.keywords, names))
        else:
            missing = (k for k, spans in zip(query.keywords, found, strict=True) if not spans)
            doubtful.append((page, f"does not mention {', '.join(missing)}"))
    return Screening(usages, doubtful, dropped)


def _count_present(places: Sequence[Sequence[Span]]) -> int:
    return sum(map(bool, places))


def _is_snippet(page: Page) -> bool:
    """A search engine's extract, which may have left the keyword out."""
    is_short = len(page.text) <= SNIPPET_LENGTH
    return not page.text or (is_short and _ELLIPSIS.search(page.text) is not None)


def _off_topic(page: Page, keywords: Sequence[str]) -> str:
    """Why a page that uses no keyword is left out; empty if it gets the benefit of the doubt."""
    for keyword in keywords:
        if match := keyword_pattern(keyword).search(whole_text(page)):
            before, after = surroundings(match)
            return f"has {keyword} only inside other words, such as {before}{match[0]}{after}"
    if _is_snippet(page):
        return ""
    return f"neither its title nor its main text has {' or '.join(keywords)}"


def _is_longer_name(name: str, keywords: Sequence[str]) -> bool:
    return any(keyword_pattern(k).search(name) for k in keywords) and not is_keyword(name, keywords)
