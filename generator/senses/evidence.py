"""What is known of the pages being clustered: how alike they are, and which names they use."""

import numpy as np
from msgspec import Struct

from generator.senses.names import Names
from generator.senses.vectors import Floats

CENTRING = 0.4  # how much of the mean vector is taken away
NEIGHBOURS = 0.15  # as a share of the pages
FEWEST_NEIGHBOURS = 3
NEIGHBOUR_WEIGHT = 4.0

FEW_PAGES = 25  # up to this many, two pages make a sense; beyond, three
SEED_LIFT = 1.3  # how much more alike than average a seed's pages must be
SEED_SPREAD_POWER = 0.5
CERTAIN_SEED_BONUS = 2.0


class Evidence(Struct, frozen=True):
    cosines: Floats  # pages by pages, with 0 on the diagonal
    smoothed: Floats  # the same, with the help of their neighbours
    shares: Floats  # pages by names
    seeds: Floats  # the same, for only the name that each page is taken to mean
    is_certain: Floats
    smallest_sense: int


def weigh_evidence(cosines: Floats, names: Names) -> Evidence:
    others = 1 - np.eye(len(cosines))
    smallest = 3 if len(cosines) > FEW_PAGES else 2
    seeds = _seeds(cosines * others, names, smallest)
    smoothed = _among_neighbours(cosines) * others
    return Evidence(cosines * others, smoothed, names.shares, seeds, names.is_certain, smallest)


def _seeds(cosines: Floats, names: Names, smallest: int) -> Floats:
    """A name is a likely sense if its pages are many, alike, and use little else."""
    users = (names.shares > 0).astype(float)
    spread = np.maximum(users.sum(axis=0), 2)
    within = ((cosines @ users) * users).sum(axis=0) / (spread * (spread - 1))
    lift = within / max(cosines.mean(), 1e-9)
    worth = spread**SEED_SPREAD_POWER * lift * names.shares.sum(axis=0) / spread
    worth *= (spread >= smallest) * ((lift >= SEED_LIFT) | (names.is_certain > 0))
    worth *= 1 + CERTAIN_SEED_BONUS * names.is_certain
    taken = np.eye(len(worth))[(names.shares * worth).argmax(axis=1)]
    seeds: Floats = names.shares * taken * (taken.sum(axis=0) >= smallest)
    return seeds


def _among_neighbours(cosines: Floats) -> Floats:
    """Cosines after each page loses some of what all share, and borrows from its nearest.

    Two short pages on one subject may have no word in common, but their neighbours do.
    """
    size = len(cosines)
    means = CENTRING * cosines.mean(axis=1)
    centred = _normalised(cosines - means[:, None] - means + CENTRING * means.mean())
    others = centred * (1 - np.eye(size))
    count = min(size, max(FEWEST_NEIGHBOURS, round(NEIGHBOURS * size)))
    is_near = others >= np.sort(others, axis=1)[:, -count, None]
    borrowing = np.eye(size) + NEIGHBOUR_WEIGHT * np.maximum(others, 0) * is_near
    return _normalised(borrowing @ centred @ borrowing.T)


def _normalised(products: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(np.diag(products), 1e-9))
    cosines: Floats = products / np.outer(lengths, lengths)
    return cosines
