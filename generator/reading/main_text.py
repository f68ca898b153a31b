"""Finding the lines that are the page's own content."""

from itertools import accumulate

from generator.reading.furniture import Hint, hint_of
from generator.reading.layout import Block, Layout, Line

SHORT = 10
LINK = 1.0
KEEP = 0.6


def weight(text: str) -> int:
    """Length in letters' worth: a Japanese character says about as much as two."""
    return (len(text) + len(text.encode())) // 2


def _worth(line: Line) -> float:
    if not line.text:
        return 0
    size = weight(line.text)
    linked = size * line.linked / len(line.text)
    return size - (1 + LINK) * linked - SHORT


def main_block(layout: Layout) -> Block:
    totals = [0.0, *accumulate(map(_worth, layout.lines))]
    return max(layout.blocks, key=lambda b: totals[b.end] - totals[b.start])


def main_lines(layout: Layout) -> list[Line]:
    if not layout.blocks:
        return []
    block = main_block(layout)
    return [line for line in layout.lines[block.start : block.end] if line.text]
