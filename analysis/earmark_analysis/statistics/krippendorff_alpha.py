"""Krippendorff's alpha, from sums over stimuli: memory grows with the answers and nothing else.

Only stimuli that two or more listeners heard count, and only pairs of different listeners.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from earmark_analysis.statistics.agreement import Agreement
from earmark_analysis.statistics.arrays import ratio
from earmark_analysis.statistics.ballots import Ballots


def nominal_alpha(ballots: Ballots) -> Agreement:
    """Alpha for labels, any two of which differ equally."""
    paired = ballots.voters > 1
    voters = ballots.voters[paired, None]
    observed = (ballots.disputes[paired] / (voters - 1)).sum(axis=0)
    total, named = voters.sum(), ballots.votes[paired].sum(axis=0)
    disputes = 2 * (named * (total - named) - ballots.wavering[paired].sum(axis=0))
    return Agreement(observed, ratio(disputes, total - 1))


def interval_alpha(stimuli: ArrayLike, listeners: ArrayLike, ratings: ArrayLike) -> float:
    """Alpha for ratings, which differ by their squared distance. Give an entry for each answer.

    A listener's repeats share one vote. The result is NaN if the ratings never vary.

    >>> round(interval_alpha(list("aabbcc"), list("xyxyxy"), [1, 2, 3, 3, 5, 4]), 3)
    0.833
    """
    values = np.asarray(ratings, dtype=float)
    if not values.size or not np.ptp(values):
        return np.nan
    values = (values - values.mean()) / np.ptp(values)
    stimulus, listener = (pd.factorize(np.asarray(names))[0] for names in (stimuli, listeners))
    width = listener.max() + 1
    keys, ballot, repeats = np.unique(
        stimulus * width + listener, return_inverse=True, return_counts=True
    )
    means, squares = (np.bincount(ballot, power) / repeats for power in (values, values**2))
    stimulus = keys // width
    voters = np.bincount(stimulus)
    terms = [voters, *(np.bincount(stimulus, term) for term in (means, means**2, squares))]
    sums = np.array(terms)[:, voters > 1]

    # Half the squared distances between different ballots: in each stimulus, and then among all.
    n, mean, squared_mean, square = np.column_stack([sums, sums.sum(axis=1)])
    distances = ratio((n - 1) * square - (mean**2 - squared_mean), n - 1)
    return float(Agreement(distances[:-1], distances[-1:]).overall)
