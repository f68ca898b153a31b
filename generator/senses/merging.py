"""Deciding whether two groups of pages are one sense."""

import numpy as np

from generator.senses.evidence import Evidence
from generator.senses.vectors import Floats

SAME_SENSE = 0.21
SMOOTHED_SHARE = 0.5
# A large group spans many subjects, so it may take in groups that are less like it.
LARGE_SHARE = 0.2
LARGE_BONUS = 0.01
# A few pages are often alike by chance, so a tiny group must differ more from a large one.
# It is a factor, so that one with nothing in common stays apart however small it is.
DWARFED, MOST_DWARFED = 5, 15
DWARF_GAIN = 0.7

RIVALRY_WEIGHT = 0.6
CHANCE_RIVALRY = 0.02
HALF_SUPPORT = 2.0  # the pages at which a name is half believed, plus this share of its group:
HALF_SUPPORT_SHARE = 0.1
CERTAIN_BONUS = 0.55
TOGETHER_WEIGHT = 2.0
LESSER_NAME_WEIGHT = 0.5  # a group's other names add to the belief in its main one

KINSHIP_WEIGHT = 1.2
KINSHIP_POWER = 3  # so that a compound that any sense may use now and then counts for nothing


def merged(groups: Floats, evidence: Evidence) -> Floats:
    """Join the two groups most likely to be one sense, for as long as any two are."""
    while len(groups) > 1:
        affinity = _likeness(groups, evidence) - RIVALRY_WEIGHT * _rivalry(groups, evidence)
        affinity += KINSHIP_WEIGHT * _kinship(groups, evidence)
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
    likeness: Floats = SMOOTHED_SHARE * smoothed + (1 - SMOOTHED_SHARE) * relative
    likeness += LARGE_BONUS * np.log(larger_share / LARGE_SHARE)
    imbalance = np.maximum.outer(sizes, sizes) / np.minimum.outer(sizes, sizes)
    likeness *= 1 + DWARF_GAIN * np.log(np.clip(imbalance, DWARFED, MOST_DWARFED) / DWARFED)
    return likeness


def _kinship(groups: Floats, evidence: Evidence) -> Floats:
    """High where both groups mostly use one and the same name, whatever their subjects."""
    shares = groups @ evidence.shares / groups.sum(axis=1, keepdims=True)
    in_main_name = np.minimum(shares[:, shares.argmax(axis=1)], shares.max(axis=1))
    kinship: Floats = np.maximum(in_main_name, in_main_name.T) ** KINSHIP_POWER
    return kinship


def _rivalry(groups: Floats, evidence: Evidence) -> Floats:
    """High where each group has a name of its own that the other does not use.

    A page keeps to one sense, so names that meet on pages (Shiftキー, Enterキー) are no rivals.
    """
    sizes = groups.sum(axis=1)
    supports = groups @ evidence.seeds
    names, support = supports.argmax(axis=1), supports.max(axis=1)
    support += LESSER_NAME_WEIGHT * (supports.sum(axis=1) - support)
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
