import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import simulated_ratings as simulated
from benchmarks.calibration_cases.factors import WITH_KIND, every_kind, kinds, some_of
from benchmarks.simulated_ratings import complete, rate
from earmark_analysis import analyze
from earmark_analysis.statistics import two_way
from tests.support.needs import program

# Large enough that no variance is estimated below zero and pooled.
LOUD = dict.fromkeys([*WITH_KIND, ("listener", "sentence")], 3.0)
LOUD |= {("listener",): 15.0, ("sentence",): 15.0}


def f_tests(ratings):
    tables = analyze(ratings, "rating", by="kind", scale=(-99, 99)).tables
    return pd.concat([tables[name] for name in ("main_effects", "interactions") if name in tables])


def lmer_tests(ratings, folder):
    distinct = {}
    for roles in simulated.effects(ratings, LOUD):
        levels = pd.factorize(ratings.groupby(list(roles)).ngroup())[0]
        if levels.max() + 1 < len(ratings):
            distinct.setdefault(levels.tobytes(), f"(1 | {':'.join(roles)})")
    ratings.to_csv(folder / "ratings.csv", index=False)
    script = Path(simulated.__file__).with_name("lmer_anova.R")
    formula = " + ".join(["answer ~ system * kind", *distinct.values()])
    command = [program("Rscript"), script, "ratings.csv", formula]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    return pd.read_csv(io.StringIO(printed), index_col=0).loc[["kind", "system:kind"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "trials",
    [kinds(complete(10, 3, 6), "listener"), kinds(complete(6, 3, 10), "sentence")],
    ids=["between listeners", "between sentences"],
)
def test_a_balanced_design_gives_the_f_tests_of_lmertest(trials, tmp_path):
    ratings = rate(trials, np.random.default_rng(1), LOUD)
    found, reml = f_tests(ratings), lmer_tests(ratings, tmp_path)
    for column in ("df1", "df2", "f"):
        assert found[column].tolist() == pytest.approx(reml[column].tolist(), rel=0.01)
    assert found["p"].tolist() == pytest.approx(reml["p"].tolist(), abs=0.02)


@pytest.mark.slow
def test_ragged_answers_with_an_empty_cell_come_near_lmertest(tmp_path):
    trials = some_of(every_kind(complete(10, 3, 6), 3), 0.85)
    ratings = rate(trials, np.random.default_rng(1), LOUD)
    found, reml = f_tests(ratings).iloc[1], lmer_tests(ratings, tmp_path).iloc[1]
    assert found["df1"] == reml["df1"] == 3
    assert found[["df2", "f"]].tolist() == pytest.approx(reml[["df2", "f"]].tolist(), rel=0.2)


def test_a_small_noisy_group_is_tested_as_welch_would():
    random, sizes = np.random.default_rng(0), [40, 8]
    gaps = [random.normal(0, 1, sizes[0]), random.normal(2, 3, sizes[1])]
    level, gap = random.normal(0, 5, sum(sizes)), np.concatenate(gaps)
    wide = pd.DataFrame(
        {"kind": np.repeat([0, 1], sizes), "a": level + gap / 2, "b": level - gap / 2}
    )
    ratings = wide.reset_index(names="listener").melt(
        ["listener", "kind"], None, "system", "answer"
    )
    found, welch = f_tests(ratings).iloc[1], stats.ttest_ind(*gaps, equal_var=False)
    assert stats.ttest_ind(*gaps).statistic ** 2 > 2 * welch.statistic**2
    assert found["f"] == pytest.approx(welch.statistic**2, rel=0.1)
    assert welch.df < found["df2"] < 1.6 * welch.df


def test_groups_that_share_one_system_have_a_main_effect_and_no_interaction():
    system, value = np.array([0, 1, 0, 2]), np.array([0, 0, 1, 1])
    assert len(two_way.interaction(system, value)) == 0
    assert abs(two_way.main_effect(system, value)).round(2).tolist() == [[0.71, 0, 0.71, 0]]
    assert len(two_way.main_effect(np.arange(3), np.array([0, 0, 1]))) == 0
