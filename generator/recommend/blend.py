"""How much each signal counts, learnt from what the community's own members went on to save."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import ceil

import numpy as np

from generator.recommend.matrices import TINY, Floats, Integers, Matrix, blocks, values_at
from generator.recommend.saves import Ledger, Saves
from generator.recommend.signals import Community, Signal
from generator.recommend.topics import Wording

# In log-odds. A small community keeps to these; a large one soon outweighs them.
USUAL_WEIGHTS = {
    Signal.CLOSE: 1.0,
    Signal.WIDE: 1.5,
    Signal.SAME_TAGS: 0.3,
    Signal.TAGS: 3.5,
    Signal.TITLE: 1.5,
    Signal.POPULARITY: 0.3,
    Signal.STALENESS: -0.5,
}
# These also count in pairs: neighbours may, say, be worth more to a reader with many bookmarks.
PAIRED = (
    Signal.CLOSE,
    Signal.WIDE,
    Signal.SECOND_HAND,
    Signal.TAGS,
    Signal.POPULARITY,
    Signal.EXPERIENCE,
)
PULL_TO_USUAL = 1.0
# One bookmark in this many is hidden. With few members, further rounds yield more examples.
HIDDEN_SHARES = (5, 3, 2)
MIN_TRIALS = 50
MAX_TRIALS = 1500
MAX_STEPS = 15
PRECISION = 0.01
SEED = 0


def terms(signals: Floats) -> Floats:
    """The signals, and below them the products of the paired ones."""
    first, second = map(list, zip(*combinations_with_replacement(PAIRED, 2), strict=True))
    return np.concatenate([signals, signals[first] * signals[second]])


def learn_weights(ledger: Ledger, wording: Wording, circles: Matrix) -> Floats:
    """Hide some members' newest bookmarks, and find the weights of `terms` that predict them."""
    usual = np.zeros(len(terms(np.zeros(len(Signal), np.float32))), np.float32)
    usual[list(USUAL_WEIGHTS)] = list(USUAL_WEIGHTS.values())
    random = np.random.default_rng(SEED)
    sizes = ledger.community.sizes()
    members = np.count_nonzero(sizes >= HIDDEN_SHARES[0])
    if members < MIN_TRIALS:
        return usual
    shares = HIDDEN_SHARES[: ceil(MAX_TRIALS / members)]
    trials = [t for share in shares for t in _trials(ledger, wording, circles, share, random)]
    signals, hits, lengths = map(np.hstack, zip(*trials, strict=True))
    return _fit(terms(signals), hits / len(shares), lengths, usual)


def _trials(
    ledger: Ledger, wording: Wording, circles: Matrix, share: int, random: np.random.Generator
) -> Iterator[tuple[Floats, Floats, Integers]]:
    """For each block of members: their shortlists' signals, hidden pages and lengths."""
    saves = ledger.community
    tried = np.sort(random.permutation(np.flatnonzero(saves.sizes() >= share))[:MAX_TRIALS])
    newest = _newest_entries(saves, tried, share, random)
    hidden, known = saves.only(newest), saves.only(np.delete(np.arange(len(saves.page)), newest))
    community = Community(ledger, known, wording)
    for block in blocks(len(tried)):
        members = tried[block]
        lists = community.shortlists(known.of(members), members, circles)
        future = hidden.of(members)
        hits = values_at(future.pages(1 / future.sizes()[future.person]), lists.pages)
        yield lists.signals, hits, np.diff(lists.pages.indptr)


def _newest_entries(
    saves: Saves, members: Integers, share: int, random: np.random.Generator
) -> Integers:
    """Where times are equal or unknown, chance decides."""
    entries, owners = saves.entries_of(members)
    order = np.lexsort((random.random(len(entries)), -saves.time[entries], owners))
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return np.sort(entries[order[places < np.bincount(owners)[owners] // share]])


def _fit(values: Floats, hits: Floats, lengths: Integers, usual: Floats) -> Floats:
    """Softmax regression on which pages of each shortlist were saved, by damped Newton steps."""
    if not hits.any():
        return usual
    lengths = lengths[lengths > 0]
    starts = lengths.cumsum() - lengths
    stakes = np.add.reduceat(hits, starts)
    weights = usual.copy()
    for _ in range(MAX_STEPS):
        scores = weights @ values
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths))
        expected = odds * np.repeat(stakes / np.add.reduceat(odds, starts), lengths)
        weighted = values * expected
        totals = np.add.reduceat(weighted, starts, axis=1)
        slope = values @ (hits - expected) - PULL_TO_USUAL * (weights - usual)
        curvature = weighted @ values.T - (totals / stakes.clip(TINY)) @ totals.T
        step = np.linalg.solve(curvature + PULL_TO_USUAL * np.eye(len(usual)), slope)
        weights += step / max(1, np.abs(step).max())
        if np.abs(step).max() < PRECISION:
            break
    return weights.round(2)  # so that the last bits of a processor's sums seldom change a page
