"""How often answers, majorities and the consensus are exactly the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.labels.sampling import Sampling
from earmark_analysis.statistics.arrays import BoolArray, Codes, FloatArray
from earmark_analysis.statistics.crossed_errors import CrossedMeans, percents
from earmark_analysis.statistics.estimates import Estimates


@dataclass(frozen=True, eq=False)
class Scoring:
    #: Whether each answer that has a truth is right.
    correct: "pd.Series[bool]"
    #: The table `consensus`.
    clips: pd.DataFrame
    sampling: Sampling

    def accuracy(self) -> pd.DataFrame:
        rows = {"listeners": self.of_answers()}
        for method, pull in self._pulls().items():
            right = self.clips[method] == self.clips["truth"]
            rows[method] = self._of_clips(right, self._scored, pull)
        table = pd.concat(rows, names=["method"]).reset_index(0).reset_index(drop=True)
        return table.rename(columns={"estimate": "percent_correct"})

    def trusted_errors(self) -> pd.DataFrame | None:
        """The consensus's errors among the clips that it trusts, and those that it expects."""
        if not (trusted := self._scored & self.clips["trusted"].to_numpy()).any():
            return None
        wrong = self.clips["consensus"] != self.clips["truth"]
        row = self._of_clips(wrong, trusted).rename(columns={"estimate": "percent_wrong"})
        row.insert(1, "wrong", int(wrong[trusted].sum()))
        return row.assign(percent_expected=100 * (1 - self.clips["probability"][trusted].mean()))

    @cached_property
    def _scored(self) -> BoolArray:
        """Which clips have a truth. Among tags, none is a truth too."""
        return (self.clips["truth"] != "").to_numpy() | (not self.sampling.annotation.exclusive)

    def of_answers(self) -> pd.DataFrame:
        rows = np.flatnonzero(self._scored[self.sampling.annotation.stimuli.codes])
        return of_answers(self.correct, rows, self.sampling)

    def _of_clips(
        self, flags: "pd.Series[bool]", counted: BoolArray, pull: FloatArray | None = None
    ) -> pd.DataFrame:
        ballots = self.sampling.annotation.ballots
        rows = np.flatnonzero(counted[ballots.stimulus])
        clip, sample = ballots.stimulus[rows], self.sampling.of_ballots.take(rows)
        weights = len(rows) / counted.sum() / ballots.voters[clip]

        def means(values: FloatArray) -> CrossedMeans:
            pulls = weights * (values - np.average(values, weights=weights))
            return CrossedMeans(pulls[:, None], np.zeros_like(rows), sample)

        by_listener = None if pull is None else means(pull[rows])
        error = means(np.asarray(flags, float)[clip]).estimates(by_listener)
        share = np.array([flags[counted].mean()])
        return _row(Estimates(share, error.standard_error, error.df), int(counted.sum()))

    def _pulls(self) -> dict[str, FloatArray]:
        """For each method, each ballot's jackknife pseudo-value for whether its clip is right.

        A listener's mean of them shows how much better or worse a panel does for having them.
        """
        annotation = self.sampling.annotation
        ballots, (names, marks) = annotation.ballots, annotation.parse(self.clips["truth"])
        true = marks @ (names[:, None] == annotation.labels).astype(float) > 0
        clip, voters = ballots.stimulus, ballots.voters[ballots.stimulus]
        rest = ballots.votes[clip] - ballots.shares
        with_and_without = {
            "majority": (
                annotation.majority_matches(ballots.votes, ballots.voters, true),
                annotation.majority_matches(rest, voters - 1, true[clip]),
            ),
            "consensus": (
                (annotation.verdict.labels == true).all(axis=1),
                (annotation.consensus_without_each() == true[clip]).all(axis=1),
            ),
        }
        return {
            method: voters * whole[clip] - (voters - 1) * without
            for method, (whole, without) in with_and_without.items()
        }


def of_answers(correct: "pd.Series[bool]", rows: Codes, sampling: Sampling) -> pd.DataFrame:
    """Percent correct, as one row. `rows` are the places of `correct` among all answers."""
    values, sample = correct.to_numpy(float)[:, None], sampling.of_answers.take(rows)
    return _row(CrossedMeans(values, np.zeros_like(rows), sample).estimates(), len(rows))


def _row(share: Estimates, n: int) -> pd.DataFrame:
    return pd.DataFrame({"n": n, **percents(share, np.array(n))}).drop(columns=["se", "df"])
