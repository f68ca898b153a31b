"""Which sense each page has, for a theme of any size."""

from collections.abc import Sequence

import numpy as np

from generator.senses.clustering import cluster, fits
from generator.senses.evidence import weigh_evidence
from generator.senses.names import count_names
from generator.senses.usage import Usage
from generator.senses.vectors import Floats, Indices, Vectors, likeness_to

SAMPLE = 500  # clustering takes cubic time, so further pages only join the senses found in these
MOST_SENSES = 15
LEAST_LIKENESS = 0.08
CLOSE_SECOND = 0.9  # a page is doubtful if another sense fits it this nearly as well

_DOUBTFUL = -1


def divide(usages: Sequence[Usage], vectors: Vectors) -> list[Indices]:
    """The pages of each sense, largest first. Doubtful pages are in none."""
    sample = np.linspace(0, len(usages) - 1, min(len(usages), SAMPLE)).astype(np.intp)
    evidence = weigh_evidence(vectors.cosines(sample), count_names([usages[i] for i in sample]))
    groups = cluster(evidence)
    if not len(groups):
        return [np.arange(len(usages))]  # nothing tells these pages apart
    fit = np.array([likeness_to(sample[group > 0], vectors) for group in groups])
    fit[:, sample] = fits(groups, evidence)
    choices = fit.argmax(axis=0)
    choices[sample] = np.where(groups.any(axis=0), groups.argmax(axis=0), _DOUBTFUL)
    second, best = np.sort(np.vstack([fit, np.zeros(len(usages))]), axis=0)[-2:]
    choices[(best < LEAST_LIKENESS) | (second > CLOSE_SECOND * best)] = _DOUBTFUL
    senses = [
        _without_asides(np.flatnonzero(choices == n), usages, best) for n in range(len(groups))
    ]
    senses.sort(key=len, reverse=True)
    return [members for members in senses[:MOST_SENSES] if len(members) >= evidence.smallest_sense]


def _without_asides(members: Indices, usages: Sequence[Usage], fit: Floats) -> Indices:
    """Less the long pages that mention the keywords in passing, unless they are typical."""
    if not len(members):
        return members
    in_passing = np.array([usages[index].is_in_passing for index in members])
    kept: Indices = members[~in_passing | (fit[members] >= np.median(fit[members]))]
    return kept
