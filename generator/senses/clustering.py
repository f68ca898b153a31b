"""Grouping pages: make tight groups, then merge groups and move pages by turns.

Groups are a matrix of groups by pages, with 1 for each member.
"""

import numpy as np

from generator.senses.evidence import Evidence
from generator.senses.merging import merged
from generator.senses.vectors import Floats

TIGHT = 0.55
ROUNDS = 2

NEIGHBOUR_FIT = 0.06
NAME_FIT = 0.1
SEED_FIT = 0.5
HALF_SUPPORT = 4.0  # the pages at which a seed is half believed
CERTAIN_BONUS = 0.5
LEAST_FIT = 0.03


def cluster(evidence: Evidence) -> Floats:
    groups = _reassigned(_tight_groups(evidence), evidence, smallest=2)
    for _ in range(ROUNDS):
        groups = _reassigned(merged(groups, evidence), evidence, evidence.smallest_sense)
    return groups


def _tight_groups(evidence: Evidence) -> Floats:
    """Average linkage, from one group for each seed and one for each other page."""
    seeded = (evidence.seeds.T > 0)[evidence.seeds.any(axis=0)]
    groups = np.vstack([seeded, np.eye(len(evidence.seeds))[~seeded.any(axis=0)]])
    sizes = groups.sum(axis=1)
    links = groups @ evidence.smoothed @ groups.T / np.outer(sizes, sizes)
    links[: len(seeded), : len(seeded)] = -np.inf
    np.fill_diagonal(links, -np.inf)
    while links.max() >= TIGHT:
        a, b = divmod(int(links.argmax()), len(links))
        links[a] = links[:, a] = (links[a] * sizes[a] + links[b] * sizes[b]) / sizes[[a, b]].sum()
        links[b] = links[:, b] = -np.inf
        sizes[a] += sizes[b]
        groups[a], groups[b] = groups[a] + groups[b], 0
    return _at_least(2, groups)


def _reassigned(groups: Floats, evidence: Evidence, smallest: int) -> Floats:
    groups = _at_least(smallest, groups)
    if not len(groups):
        return groups
    fit = fits(groups, evidence)
    groups = np.eye(len(groups))[fit.argmax(axis=0)].T * (fit.max(axis=0) > LEAST_FIT)
    return _at_least(2, groups)


def _at_least(size: int, groups: Floats) -> Floats:
    return np.compress(groups.sum(axis=1) >= size, groups, axis=0)


def fits(groups: Floats, evidence: Evidence) -> Floats:
    """Groups by pages. A page is judged by the other members, so it cannot vouch for itself."""
    sizes = groups.sum(axis=1, keepdims=True)
    sums = groups @ evidence.cosines
    square_lengths = (sums * groups).sum(axis=1, keepdims=True) + sizes - groups * (2 * sums + 1)
    cosines = sums / np.sqrt(np.maximum(square_lengths, 1))
    neighbours = groups @ evidence.smoothed / np.sqrt(sizes - groups)
    fit: Floats = cosines + NEIGHBOUR_FIT * neighbours + _fit_by_names(groups, evidence)
    return fit


def _fit_by_names(groups: Floats, evidence: Evidence) -> Floats:
    """Each name that a page uses draws it to where that name's other users are."""
    users = (evidence.shares > 0).astype(float)
    support = evidence.seeds.sum(axis=0)
    belief = support / (support + HALF_SUPPORT) + CERTAIN_BONUS * evidence.is_certain
    pull = NAME_FIT * evidence.shares + SEED_FIT * evidence.seeds * belief**2
    pull /= users.sum(axis=0) + 1
    fit: Floats = groups @ users @ pull.T - groups * pull.sum(axis=1)
    return fit
