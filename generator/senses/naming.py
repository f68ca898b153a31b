"""Which compounds may stand as the name of a sense."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from generator.language.text import language_of
from generator.language.tokens import Kind
from generator.senses.compounds import (
    Phrase,
    is_fragment,
    standing_alone,
    usual_spelling,
    whole_name,
)
from generator.senses.keywords import is_keyword
from generator.senses.names import is_complete, names_in
from generator.senses.usage import Usage

NAMES_TRIED = 8
LEAST_CLAIM = 0.28
LEAST_USE_IF_PLAIN = 0.6  # where the keywords have one meaning, nearly all must use a longer name
SHARE_POWER = 0.5

COMPLETE_FACTOR = 1.5
PROPER_FACTOR = 1.8  # the name of a person, place or body needs less use to be believed
KIND_FACTOR = 1.5  # 高校野球 is a kind of 野球, whereas 野球部 is something else
UNIT_FACTOR = 1.3  # 伏見区 and ソフトバンク are single words to a reader
OPEN_END_PENALTY = 0.3  # 日本野球 is only ever the start of longer names


class _Tally:
    """How one sense's pages use each name."""

    def __init__(self, usages: Sequence[Usage]) -> None:
        self.size = len(usages)
        self.pages: Counter[str] = Counter()
        self.weights: defaultdict[str, float] = defaultdict(float)  # each page by how wholly
        self.occurrences: defaultdict[str, list[Phrase]] = defaultdict(list)
        self.complete: set[str] = set()
        for usage in usages:
            self._add(usage)

    def _add(self, usage: Usage) -> None:
        on_page = defaultdict(list)
        for name in names_in(usage):
            on_page[name.key].append(name)
        for key, names in on_page.items():
            self.pages[key] += 1
            self.weights[key] += (len(names) / len(usage.mentions)) ** SHARE_POWER
            self.occurrences[key] += names[:2]  # so that one page cannot decide a spelling
            if is_complete(usage, names[0]):
                self.complete.add(key)


def names_of_senses(
    senses: Sequence[Sequence[Usage]], are_plain: Sequence[bool], keywords: Sequence[str]
) -> list[list[str]]:
    """For each sense, the whole names that many of its pages and few others use, best first."""
    tallies = [_Tally(usages) for usages in senses]
    everywhere: defaultdict[str, float] = defaultdict(float)
    for tally in tallies:
        for key, weight in tally.weights.items():
            everywhere[key] += weight
    return [
        _names(tally, everywhere, LEAST_USE_IF_PLAIN * is_plain, keywords)
        for tally, is_plain in zip(tallies, are_plain, strict=True)
    ]


def _names(
    tally: _Tally, everywhere: dict[str, float], least_use: float, keywords: Sequence[str]
) -> list[str]:
    uses = {
        key: weight / tally.size * (weight / everywhere[key]) ** 0.5
        for key, weight in tally.weights.items()
        if tally.pages[key] > 1 and weight >= least_use * tally.size
    }
    claims = []
    for key in sorted(uses, key=lambda key: -uses[key])[:NAMES_TRIED]:
        smallest, complete = tally.occurrences[key], key in tally.complete
        whole = smallest if complete else whole_name(smallest)
        name = usual_spelling(whole)
        if complete or not (is_fragment(whole) or _is_plain_english(name)):
            credit = _credit(smallest[0], whole, keywords) * COMPLETE_FACTOR**complete
            claims.append((uses[key] * credit, name))
    return [name for claim, name in sorted(claims, reverse=True) if claim >= LEAST_CLAIM]


def _credit(smallest: Phrase, whole: Sequence[Phrase], keywords: Sequence[str]) -> float:
    """How much the form of a compound is that of a name."""
    last = smallest.words[-1]
    is_proper = any(token.kind >= Kind.PROPER for token in whole[0].words)
    is_kind = last.kind is Kind.NOUN and is_keyword(last.text.strip(), keywords)
    is_unit = len(smallest.words) == 1 or (is_proper and last.kind is Kind.SUFFIX)
    credit = PROPER_FACTOR**is_proper * KIND_FACTOR**is_kind * UNIT_FACTOR**is_unit
    return credit * (1 - OPEN_END_PENALTY * (1 - standing_alone(whole)))


def _is_plain_english(name: str) -> bool:
    """Without parts of speech, only capitals tell "Jaguar Cars" from "Jaguar hunts"."""
    words = name.split()
    return language_of(name) == "en" and (words[0].islower() or words[-1].islower())
