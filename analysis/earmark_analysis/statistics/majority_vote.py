"""The majority vote on each stimulus, with its ties and the under-50% rule."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.ballots import Ballots

#: Repeats split a vote into thirds and the like, whose sums must still tie.
DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Majority:
    #: Stimuli × labels.
    winners: BoolArray
    #: Stimuli × labels: those that the vote leaves undecided.
    tied: BoolArray
    #: The share of each stimulus's listeners behind its most chosen label.
    share: FloatArray

    @property
    def trusted(self) -> BoolArray:
        return np.asarray((self.share >= 0.5) & ~self.tied.any(axis=1))


def majority_label(ballots: Ballots) -> Majority:
    """The most chosen label wins; of tied ones, the first."""
    shares = _shares(ballots)
    top = shares.max(axis=1)
    leading = shares == top[:, None]
    winners = np.arange(shares.shape[1]) == shares.argmax(axis=1)[:, None]
    return Majority(winners, leading & (leading.sum(axis=1) > 1)[:, None], top)


def majority_tags(ballots: Ballots, untagged: FloatArray) -> Majority:
    """Each tag that at least half chose wins, and is tied if exactly half did.

    `untagged` is each stimulus's votes for no tag at all, which can be a majority too.
    """
    shares = _shares(ballots)
    none = (untagged / ballots.voters).round(DECIMALS)
    return Majority(shares >= 0.5, shares == 0.5, np.column_stack([shares, none]).max(axis=1))


def _shares(ballots: Ballots) -> FloatArray:
    return (ballots.votes / ballots.voters[:, None]).round(DECIMALS)
