"""How well same and different trials are told apart, for any division of the trials.

Trials have the columns `listener`, `is_same` and `said_same`. A hit is "same" said of a same trial.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.means import listener_percents
from earmark_analysis.statistics.signal_detection import a_prime, b_double_prime, exact_p, z_rate

COUNTS = ["hits", "same_trials", "false_alarms", "different_trials"]


def per_listener(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The measures of each listener in each cell of `by`, with an exact test against chance."""
    counts = _counts(trials, ["listener", *by])
    tests = {row: _chance_p(np.array([row])) for row in set(map(tuple, counts.to_numpy()))}
    chance = [tests[tuple(row)] for row in counts.to_numpy()]
    return _measures(counts).assign(p_chance=chance).reset_index()


def pooled(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The measures of all listeners' trials in each cell of `by`, with an interval and a test."""
    cells = trials.groupby(by).ngroup()
    correct = listener_percents(cells, trials["listener"], trials["is_same"] == trials["said_same"])
    counts = _counts(trials, [*by, "listener"])
    rows = _measures(counts.groupby(by).sum())
    rows.insert(2, "ci_low", correct["ci_low"].to_numpy())
    rows.insert(3, "ci_high", correct["ci_high"].to_numpy())
    chance = [_chance_p(cell.to_numpy()) for _, cell in counts.groupby(by)]
    return rows.assign(p_chance=chance).reset_index()


def _counts(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    same, said = trials["is_same"], trials["said_same"]
    flags = dict(zip(COUNTS, [same & said, same, ~same & said, ~same], strict=True))
    return trials[by].assign(**flags).groupby(by).sum()


def _measures(counts: pd.DataFrame) -> pd.DataFrame:
    hits, same, alarms, different = counts.to_numpy(float).T
    hit_rate, alarm_rate = ratio(hits, same), ratio(alarms, different)
    z_hits, z_alarms = z_rate(hits, same), z_rate(alarms, different)
    measures = {
        "n": (same + different).astype(int),
        "percent_correct": 100 * (hits + different - alarms) / (same + different),
        "a_prime": a_prime(hit_rate, alarm_rate),
        "b_double_prime": b_double_prime(hit_rate, alarm_rate),
        "d_prime": z_hits - z_alarms,
        "criterion": 0 - (z_hits + z_alarms) / 2,
        "hit_rate": hit_rate,
        "false_alarm_rate": alarm_rate,
    }
    return pd.DataFrame(measures, index=counts.index).join(counts)


def _chance_p(counts: FloatArray) -> float:
    """Whether hit rates differ from false-alarm rates, given a row of `COUNTS` for each listener.

    Percent correct cannot be tested against 50: where most pairs differ, always answering
    "different" beats that. A t-test over listeners allows for their differences; but a few who
    happen to agree would make it certain, so the gap must also exceed what guessing could give.
    """
    counts = counts[(counts[:, 1] > 0) & (counts[:, 3] > 0)]
    if len(counts) < 2:
        return exact_p(*map(int, counts[0])) if len(counts) else np.nan
    hits, same, alarms, different = counts.T
    gaps = hits / same - alarms / different
    if not (gap := abs(gaps.mean())):
        return 1.0
    trials, yeses = same + different, hits + alarms
    guessing = yeses * (trials - yeses) / (same * different * (trials - 1))
    p = 2 * ndtr(-gap * len(gaps) / np.sqrt(guessing.sum()))
    if se := gaps.std(ddof=1) / np.sqrt(len(gaps)):
        p = max(p, 2 * stdtr(len(gaps) - 1, -gap / se))
    return float(p)
