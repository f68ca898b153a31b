"""Cutting lines into sentences, and telling which are fit to quote."""

import re
from collections.abc import Iterator

from generator.language.text import fold

_NOT_LETTERS = re.compile(r"[\W_]+")
_STOP = re.compile(
    r"""[。．！？!?.](?:(?<=[。！？])|(?<=[^\x00-\x7f０-９Ａ-ｚ][．!?])|(?=[.!?"'”’)]*+(?: |$)))"""
    r"""[。．！？!?.]*+["'”’)）」』]*+"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gov|Sen|Rep|Gen|Lt|Col|Sgt|Rev|Inc|Corp|Co|Ltd|No"
    r"|Fig|Vol|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs?|cf|approx|[a-z]\.[a-z])|^\d+)\.$"
)
_BRACKETS = ("「」", "『』", "（）", "()", "“”")
_LONGEST_ASIDE = 200
_ENDING = re.compile(r"""[。．！？!?]["'”’)）」』]*$|[^.]\.["'”’)]*$""")
# Blogs leave the stop out after a polite verb, or put an emoticon in its place.
_CASUAL_ENDING = re.compile(
    r"(?:です|ます|[でま]した|ません|ましょう)[ねよ]?(?:[^\w、，,:：]{0,4}|\W?[(（][^ぁ-ん()（）]{1,12}[)）].{0,2})$"
)
_CUT_OFF = re.compile(r"(?:\.\.|[…,:;、，：])\W?$")
_CODE = re.compile(r"[{}\\]|</?\w+>|[=!]=|=>|\w\(\)?;|://|\$\w*\(|&&|\ufffd")
_BOILERPLATE = re.compile(
    r"©|copyright|all rights reserved|we use cookies|(?:site|website) uses cookies|javascript (?:is|must)"
    r"|enable javascript|your browser|affiliate|commission (?:if|when|at)|click here|subscribe|sign up"
    r"|newsletter|follow us|privacy policy|terms of (?:use|service)|posted (?:by|on|in)"
    r"|無断(?:転載|複製)|(?:cookie|クッキー) ?を(?:使用|利用)して|javascript ?を有効|アフィリエイト"
    r"|(?:広告|プロモーション)[がを]含|古[いく].{0,12}可能性|こちら(?:を|から)|この記事は.{0,12}で読め"
)
_HIRAGANA = re.compile("[ぁ-ん]")
SHORTEST = 28
LONGEST = 360


def weight(text: str) -> int:
    """Length in letters' worth: a Japanese character says about as much as two."""
    return (len(text) + len(text.encode())) // 2


def letters(text: str) -> str:
    """The form in which titles and sentences are compared: folded, with no punctuation."""
    return _NOT_LETTERS.sub("", fold(text))


def sentences_in(line: str) -> Iterator[str]:
    """The line's sentences, verbatim. The last may have no stop."""
    start = 0
    for stop in _STOP.finditer(line):
        end = stop.end()
        if end < len(line) and _continues(line, start, end):
            continue
        yield line[start:end].strip()
        start = end
    if rest := line[start:].strip():
        yield rest


def _continues(line: str, start: int, end: int) -> bool:
    if end - start > LONGEST:
        return False
    sentence, following = line[start:end], line[end : end + 2].lstrip()[:1]
    if sentence[-1] == "." and _ABBREVIATION.search(sentence, max(0, len(sentence) - 8)):
        return True
    if sentence[-1] != "。" and (
        following.islower() and sentence.isascii() or following in "とっのをがはで、"
    ):
        return True
    return any(
        left in sentence
        and sentence.count(left) > sentence.count(right)
        and line.find(right, end, end + _LONGEST_ASIDE) >= 0
        for left, right in _BRACKETS
    )


def has_ending(sentence: str) -> bool:
    """Whether it is finished, which a heading, a label or a cut-off line is not."""
    size = len(sentence)
    return bool(_ENDING.search(sentence, size - 4) or _CASUAL_ENDING.search(sentence, size - 24))


def is_prose(sentence: str) -> bool:
    """Whether it is running text of a quotable length, and neither code nor a standard notice."""
    if not SHORTEST <= weight(sentence) <= LONGEST:
        return False
    if _CUT_OFF.search(sentence) and not has_ending(sentence):
        return False
    has_grammar = _HIRAGANA.search(sentence) or sentence.count(" ") >= 4
    return bool(has_grammar) and not (
        _CODE.search(sentence) or _BOILERPLATE.search(sentence.lower())
    )
