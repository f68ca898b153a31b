"""Deciding whether two groups of pages are one sense."""

import numpy as np

from generator.senses.evidence import Evidence
from generator.senses.vectors import Floats

SAME_SENSE = 0.21
SMOOTHED_SHARE = 0.5
# A large group spans many subjects, so it may take in groups that are less like it.
LARGE_SHARE = 0.2
LARGE_BONUS = 0.02
# A few pages are often alike by chance, so a tiny group must differ more from a large one.
DWARFED = 6
DWARF_BONUS = 0.025

RIVALRY_WEIGHT = 0.6
CHANCE_RIVALRY = 0.02
HALF_SUPPORT = 2.0  # the pages at which a name is half believed, plus this share of its group:
HALF_SUPPORT_SHARE = 0.1
CERTAIN_BONUS = 0.55
TOGETHER_WEIGHT = 2.0


def merged(groups: Floats, evidence: Evidence) -> Floats:
    """Join the two groups most likely to be one sense, for as long as any two are."""
    while len(groups) > 1:
        affinity = _likeness(groups, evidence) - RIVALRY_WEIGHT * _rivalry(groups, evidence)
        np.fill_diagonal(affinity, -np.inf)
        if affinity.max() < SAME_SENSE:
            break
        a, b = divmod(int(affinity.argmax()), len(groups))
        groups = np.vstack([np.delete(groups, [a, b], axis=0), groups[a] + groups[b]])
    return groups


def _likeness(groups: Floats, evidence: Evidence) -> Floats:
    """Partly relative to the likeness within each group, so that it suits any length of page."""
    sizes = groups.sum(axis=1)
    pairs = np.outer(sizes, sizes)
    sums = groups @ evidence.cosines @ groups.T
    within = np.maximum(np.diag(sums) / (sizes * (sizes - 1)), 1e-4)
    relative = sums / pairs / np.sqrt(np.outer(within, within))
    smoothed = groups @ evidence.smoothed @ groups.T / pairs
    larger_share = np.maximum.outer(sizes, sizes) / groups.shape[1]
    bonus = LARGE_BONUS * np.log(larger_share / LARGE_SHARE)
    imbalance = np.maximum.outer(sizes, sizes) / np.minimum.outer(sizes, sizes)
    bonus += DWARF_BONUS * np.maximum(np.log(imbalance / DWARFED), 0)
    likeness: Floats = SMOOTHED_SHARE * smoothed + (1 - SMOOTHED_SHARE) * relative + bonus
    return likeness


def _rivalry(groups: Floats, evidence: Evidence) -> Floats:
    """High where each group has a name of its own that the other does not use.

    A page keeps to one sense, so names that meet on pages (Shiftキー, Enterキー) are no rivals.
    """
    sizes = groups.sum(axis=1)
    supports = groups @ evidence.seeds
    names, support = supports.argmax(axis=1), supports.max(axis=1)
    belief = support / (support + HALF_SUPPORT + HALF_SUPPORT_SHARE * sizes)
    belief *= 1 + CERTAIN_BONUS * evidence.is_certain[names]
    users = (evidence.shares[:, names] > 0).astype(float)
    rates = groups @ users / sizes[:, None]
    shunned = belief * np.maximum(1 - rates / np.maximum(np.diag(rates), 1e-9), 0)
    together = users.T @ users
    by_chance = np.outer(np.diag(together), np.diag(together)) / len(users)
    apart = np.maximum(1 - TOGETHER_WEIGHT * together / (by_chance + 1), 0)
    rivalry: Floats = np.maximum(shunned * shunned.T - CHANCE_RIVALRY, 0) * apart
    return rivalry
