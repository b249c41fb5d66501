"""How often the 95% intervals of preference worths hold the true worth, in simulated studies.

Listeners and sentences each favor some systems. The true worths are those of endless answers.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from earmark_analysis import analyze
from earmark_analysis.statistics.bradley_terry import bradley_terry

STUDIES = 300


@dataclass(frozen=True)
class Case:
    systems: int = 5
    listeners: int = 20
    sentences: int = 20
    trials: int = 30
    listener_sd: float = 0.5
    sentence_sd: float = 0.5
    #: A lead smaller than this is a tie.
    tie: float = 0
    #: The best system's quality, and minus the worst's.
    reach: float = 0.6
    baseline: bool = False

    @property
    def quality(self):
        return np.linspace(-self.reach, self.reach, self.systems)

    @property
    def pairs(self):
        pairs = np.column_stack(np.triu_indices(self.systems, 1))
        return pairs[pairs[:, 0] == 0] if self.baseline else pairs

    def true_worths(self):
        spread = np.sqrt(1 + 2 * self.listener_sd**2 + 2 * self.sentence_sd**2)
        lead = self.quality[:, None] - self.quality
        won = (ndtr((lead - self.tie) / spread) + ndtr((lead + self.tie) / spread)) / 2
        met = np.zeros_like(won)
        met[tuple(self.pairs.T)] = 1
        return bradley_terry(won * (met + met.T)).values

    def simulate(self, rng):
        listener = np.arange(self.listeners).repeat(self.trials)
        sentence = rng.integers(self.sentences, size=len(listener))
        lists = [np.resize(rng.permutation(self.pairs), (self.trials, 2)) for _ in set(listener)]
        pair = np.concatenate(lists)
        tastes = rng.normal(0, self.listener_sd, (self.listeners, self.systems))
        suits = rng.normal(0, self.sentence_sd, (self.sentences, self.systems))
        heard = (
            self.quality[pair] + tastes[listener[:, None], pair] + suits[sentence[:, None], pair]
        )
        lead = heard[:, 1] - heard[:, 0] + rng.normal(size=len(listener))
        answer = np.select([lead > self.tie, lead < -self.tie], ["second", "first"], "tie")
        columns = {"listener": listener, "sentence": sentence, "answer": answer}
        return pd.DataFrame(columns | {"first": pair[:, 0], "second": pair[:, 1]})


CASES = {
    "5 systems, 20 listeners": Case(),
    "no listener or sentence effects": Case(listener_sd=0, sentence_sd=0),
    "8 listeners, 8 sentences": Case(listeners=8, sentences=8),
    "6 sentences that matter": Case(5, 30, 6, 20, listener_sd=0.2, sentence_sd=0.7),
    "12 systems, short lists": Case(12, 40, 30, 12, sentence_sd=0.3),
    "ties": Case(tie=0.6),
    "systems far apart": Case(trials=20, reach=2),
    "against a baseline": Case(6, trials=20, baseline=True),
    "one pair": Case(2, 15, 15, 15),
}


def coverage(case):
    rng, truth, held = np.random.default_rng(0), case.true_worths(), []
    for _ in range(STUDIES):
        rows = analyze(case.simulate(rng), "preference").tables["worths"]
        true = truth[rows["system"].astype(int)]
        held += list((rows["ci_low"] < true) & (true < rows["ci_high"]))
    return np.mean(held)


if __name__ == "__main__":
    for name, case in CASES.items():
        print(f"{name:34}{coverage(case):6.1%}", flush=True)
