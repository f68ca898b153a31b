"""Finding a folded word in text that has not been folded, which would cost far more."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from generator.language.text import fold

# A neighbour of the same script makes a word part of another: パス in パスワード.
_SCRIPTS = ("[ァ-ヺーｦ-ﾟ]", "[a-zA-Zａ-ｚＡ-Ｚ]")
_WIDTH_VARIANTS = range(0xFF01, 0xFFA0)


@cache
def _variants() -> dict[str, list[str]]:
    variants = defaultdict(list)
    for code in _WIDTH_VARIANTS:
        for spelling in (chr(code), chr(code) + "ﾞ", chr(code) + "ﾟ"):
            variants[fold(spelling)].append(spelling)
    return dict(variants)


def _spellings(character: str) -> list[str]:
    spellings = [character, character.upper(), *_variants().get(character, ())]
    return list(map(re.escape, dict.fromkeys(spellings)))


def _any_spelling(character: str) -> str:
    return " ?" if character.isspace() else f"(?:{'|'.join(_spellings(character))})"


@lru_cache(maxsize=1 << 10)
def word_pattern(folded: str) -> re.Pattern[str]:
    """Matches the word in any width and case, and in the plural, but not inside another word."""
    first, rest = folded[0], folded[1:]
    before = next((script for script in _SCRIPTS if re.match(script, first)), None)
    after = next((script for script in _SCRIPTS if re.match(script, folded[-1])), None)
    # The test on what precedes comes second, so that the engine can skip to the first character.
    opening = "|".join(
        f"{spelling}(?<!{before}{spelling})" if before else spelling
        for spelling in _spellings(first)
    )
    ending = f"(?:e?s)?(?!{after})" if after else ""
    return re.compile(f"(?:{opening}){''.join(map(_any_spelling, rest))}{ending}")
