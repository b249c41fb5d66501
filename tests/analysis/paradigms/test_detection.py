import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.metrics import roc_auc_score, roc_curve

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.roc import eer_interval
from tests.support.needs import reference_data


def trials(targets, nontargets):
    truth = ["target"] * len(targets) + ["nontarget"] * len(nontargets)
    return pd.DataFrame({"score": [*targets, *nontargets], "truth": truth})


def error_rates(scores):
    return analyze(scores, "detection").tables["error_rates"]


def test_speaker_verification_scores_give_the_published_rate():
    found = error_rates(reference_data() / "answers/speaker-verification-scores.csv.gz").iloc[0]
    assert round(found["eer"], 2) == 1.86  # Interpolated.
    assert abs(found["eer"] - 1.88) < 100 / found["targets"]  # As published, to within one trial.


@pytest.mark.parametrize("decimals", [0, 6], ids=["tied", "distinct"])
def test_rate_and_area_match_scikit_learn(decimals):
    random = np.random.default_rng(0)
    scores = trials(random.normal(2, 1, 200), random.normal(0, 1, 900)).round(decimals)
    is_target = scores["truth"] == "target"
    alarms, hits, _ = roc_curve(is_target, scores["score"])
    eer = optimize.brentq(lambda x: 1 - x - np.interp(x, alarms, hits), 0, 1)
    found = error_rates(scores).iloc[0]
    assert found["eer"] == pytest.approx(100 * eer)
    assert found["auc"] == pytest.approx(roc_auc_score(is_target, scores["score"]))


def test_the_interval_covers_the_true_rate():
    random = np.random.default_rng(1)
    is_target = np.arange(600) < 100
    ends = [eer_interval(random.normal(size=600) + 3 * is_target, is_target) for _ in range(200)]
    assert 0.92 <= np.mean([low <= stats.norm.sf(1.5) <= high for low, high in ends]) <= 0.99


def test_no_errors_in_a_few_trials_is_not_certainty():
    found = error_rates(trials(range(10, 20), range(10))).iloc[0]
    assert (found["eer"], found["ci_low"]) == (0, 0)
    assert found["ci_high"] > 5


def test_speakers_who_differ_widen_the_interval():
    random = np.random.default_rng(2)
    speaker = np.arange(2000) % 20
    scores = trials(
        random.normal(2, 1, 2000) + random.normal(0, 1.5, 20)[speaker], random.normal(size=2000)
    )
    plain, clustered = (
        error_rates(rows).eval("ci_high - ci_low").item()
        for rows in (scores, scores.assign(speaker=np.tile(speaker, 2)))
    )
    assert clustered > 2 * plain


def test_systems_are_never_pooled_and_one_without_targets_has_no_rate():
    systems = {"a": trials([3, 4], [1, 2]), "b": trials([30, 40], [10, 20]), "c": trials([], [1])}
    found = error_rates(pd.concat(rows.assign(system=name) for name, rows in systems.items()))
    assert found["eer"].tolist() == pytest.approx([0, 0, np.nan], nan_ok=True)


def test_distances_taken_for_scores_are_pointed_out():
    report = analyze(trials(range(50), range(40, 90)), "detection")
    assert "negate them" in report.document().findings[0].sentences[-1]


def test_scores_of_one_kind_are_refused():
    with pytest.raises(InputError, match="every trial is a target"):
        error_rates(trials([1, 2], []))


def test_speakers_who_seldom_err_leave_room_for_one_who_errs_often():
    """The true rate is 3%."""
    random, speakers = np.random.default_rng(1), np.repeat(np.arange(6), 160)
    is_target = np.tile(np.arange(160) < 40, 6)

    def upper_limit():
        own = random.normal(0, 0.5, (6, 2))[speakers, is_target * 1] + 3.76 * is_target
        return eer_interval(random.normal(own, np.sqrt(0.75)), is_target, speakers)[1]

    assert np.mean([upper_limit() < 0.03 for _ in range(150)]) < 0.05
