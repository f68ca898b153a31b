"""Finding a word however it is spelt, in text that has not been folded, which costs far more."""

import re
import unicodedata
from functools import lru_cache

from generator.language.japanese import without_long_vowel
from generator.language.words import tidy

KATAKANA = "[ァ-ヺーｦ-ﾟ]"
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏＡ-Ｚａ-ｚ]"
_DIGIT = "[0-9０-９]"
_WORD_GAP = re.compile(r"(?<=\w)[ ・-](?=\w)")
_OTHER_WIDTH = {unicodedata.normalize("NFKC", chr(c)): chr(c) for c in range(0xFF01, 0xFFA0)}


@lru_cache(maxsize=1024)
def keyword_pattern(keyword: str, *, alone: bool = False) -> re.Pattern[str]:
    """Matches in any width and case. In the Latin alphabet, only a whole word or its plural.

    A loanword that must stand `alone` does not match inside another: パス in パスワード.
    """
    word = tidy(keyword)
    if not word:
        return re.compile("(?!)")
    stem = without_long_vowel(word)
    scripts = (_LETTER, _DIGIT, KATAKANA) if alone else (_LETTER, _DIGIT)
    before, after = (next((s for s in scripts if re.match(s, word[n])), "") for n in (0, -1))
    gaps = {gap.start() for gap in _WORD_GAP.finditer(stem)}
    parts = [r"[\s・･_-]?" if n in gaps else _any_spelling(c) for n, c in enumerate(stem)]
    parts[0] = _any_spelling(stem[0], not_after=before)
    parts.append(_optional_ending(stem))
    if after:
        parts.append(rf"(?!{after}|\+\+|#)")  # C is not C++
    has_case = word.lower() != word.upper()  # ignoring case is slow, to compile and to search
    return re.compile("".join(parts), re.IGNORECASE if has_case else re.NOFLAG)


def _any_spelling(character: str, not_after: str = "") -> str:
    marks = unicodedata.normalize("NFD", character)
    other_width = "".join(_OTHER_WIDTH.get(mark, mark) for mark in marks)
    spellings = [re.escape(spelling) for spelling in sorted({character, marks, other_width})]
    if not_after:  # tested second, so that the engine can skip to the character
        spellings = [f"{spelling}(?<!{not_after}{spelling})" for spelling in spellings]
    return f"(?:{'|'.join(spellings)})"


def _optional_ending(stem: str) -> str:
    if len(stem) > 2 and re.match(KATAKANA, stem[-1]):
        return "[ーｰ]?"
    if len(stem) > 2 and re.match(_LETTER, stem[-1]):
        return "(?:e?s)?" if stem.endswith(("s", "x", "z", "o", "h")) else "s?"
    return ""
