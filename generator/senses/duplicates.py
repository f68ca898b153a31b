"""Near-duplicates, found in time proportional to the number of pages."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from generator.model.page import Page

SAME = 0.85  # the share of their 8-character runs that two copies have in common
SKETCH = 96  # the lowest hashes of those runs stand for them all
LOOKUPS = 4  # copies almost surely share one of their lowest few
RIVALS = 8  # pages compared for each, since boilerplate is shared by many
SHORT_TEXT = 100  # below this, the title is needed to tell pages apart
LONGEST_TEXT = 30_000

_MIXERS = {1: 0x9E3779B1, 2: 0x85EBCA77, 4: 0xC2B2AE3D}


def find_duplicates(pages: Iterable[Page]) -> dict[str, str]:
    """For the URL of each copy, that of the first page like it."""
    kept: defaultdict[int, list[tuple[str, frozenset[int]]]] = defaultdict(list)
    copies = {}
    for page in pages:
        lowest = _sketch(page)
        sketch = frozenset(lowest)
        rivals = (rival for key in lowest[:LOOKUPS] for rival in kept[key][-RIVALS:])
        least = SAME * len(sketch)
        same = (url for url, s in rivals if len(s & sketch) >= max(least, SAME * len(s)))
        if original := next(same, None):
            copies[page.url] = original
        else:
            for key in lowest[:LOOKUPS]:
                kept[key].append((page.url, sketch))
    return copies


def _sketch(page: Page) -> list[int]:
    if not page.text:
        return []
    text = page.text[:LONGEST_TEXT] if len(page.text) > SHORT_TEXT else page.title + page.text
    hashes = np.frombuffer(text.ljust(8).encode("utf-32-le", "replace"), np.uint32)
    for step, mixer in _MIXERS.items():  # runs of 2, then 4, then 8 characters
        hashes = (hashes[:-step] * np.uint32(mixer) + hashes[step:]) * np.uint32(mixer)
    if len(hashes) > 4 * SKETCH:
        hashes = np.partition(hashes, 4 * SKETCH)[: 4 * SKETCH]
    return list(dict.fromkeys(np.sort(hashes).tolist()))[:SKETCH]
