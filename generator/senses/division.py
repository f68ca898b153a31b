"""Which sense each page has, for a theme of any size."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from generator.senses.clustering import cluster, fits
from generator.senses.compounds import only_begins_loanwords
from generator.senses.evidence import weigh_evidence
from generator.senses.names import count_names, names_in
from generator.senses.usage import Usage
from generator.senses.vectors import Indices, Vectors, likeness_to

SAMPLE = 500  # clustering takes cubic time, so further pages only join the senses found in these
MOST_SENSES = 12
LEAST_LIKENESS = 0.08
CLOSE_SECOND = 0.92  # a page is doubtful if another sense fits it this nearly as well
LOANWORD_SHARE = 0.3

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
    senses = [_without_strays(np.flatnonzero(choices == n), usages) for n in range(len(groups))]
    senses.sort(key=len, reverse=True)
    return [members for members in senses[:MOST_SENSES] if len(members) >= evidence.smallest_sense]


def _without_strays(members: Indices, usages: Sequence[Usage]) -> Indices:
    """A page that only ever says キーワード belongs with others that do, not in a sense of キー."""
    suspects = [index for index in members if only_begins_loanwords(usages[index])]
    if not suspects:
        return members
    names = {index: {name.key for name in names_in(usages[index])} for index in members}
    users = Counter(key for keys in names.values() for key in keys)
    usual = {key for key, count in users.items() if count >= LOANWORD_SHARE * len(members)}
    return np.setdiff1d(members, [index for index in suspects if not names[index] & usual])
