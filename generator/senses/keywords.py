"""Finding a keyword in text, however it is spelt."""

import re
from functools import lru_cache

from generator.language.japanese import without_long_vowel
from generator.language.words import tidy

_LATIN = "[0-9A-Za-zÀ-ɏ]"


@lru_cache(maxsize=1024)
def keyword_pattern(keyword: str) -> re.Pattern[str]:
    """Matches in tidy text, in any case. A Latin keyword must be a whole word or its plural."""
    word = tidy(keyword)
    stem = without_long_vowel(word)
    body = "[ ・_-]?".join(map(re.escape, re.split("(?<=\\w)[ ・-](?=\\w)", stem)))
    if re.search("[ァ-ヶ]{1}$", stem) and len(stem) > 2:
        body += "ー?"
    if re.match(_LATIN, word):
        body = f"(?<!{_LATIN}){body}"
    if re.search(f"{_LATIN}$", word):
        body += f"(?:e?s)?(?!{_LATIN})" if len(word) > 3 else f"(?!{_LATIN})"
    return re.compile(body or "(?!)", re.IGNORECASE)
