import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from earmark_analysis import analyze, check_options
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.spending import boundaries, nominal_level, repeated_p


@pytest.mark.parametrize(
    ("shares", "alpha", "expected"),
    [
        # From rpact 3.3.4: getDesignGroupSequential(sided = 2, typeOfDesign = "asOF").
        ((0.25, 0.5, 0.75, 1), 0.05, [4.3326, 2.9631, 2.359, 2.0141]),
        ((0.2, 0.4, 0.6, 0.8, 1), 0.05, [4.8769, 3.357, 2.6803, 2.2898, 2.031]),
        ((0.42, 0.68, 0.87, 1), 0.01, [4.1762, 3.2121, 2.8192, 2.6377]),
        ((0.8, 0.93, 0.98, 1), 0.05, [2.2504, 2.1287, 2.1179, 2.1285]),
        # As published in the README of SeqBounds.jl, for one side at 5%.
        ((0.25, 0.5, 0.75, 1), 0.1, [3.74955, 2.53993, 2.01604, 1.72014]),
    ],
)
def test_boundaries_agree_with_a_reference(shares, alpha, expected):
    assert boundaries(shares, alpha) == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("shares", [(0.1, 0.42, 0.9, 1), (0.97, 0.98, 0.99, 1)])
def test_chance_crosses_them_five_times_in_a_hundred(shares):
    steps = np.random.default_rng(0).normal(size=(400_000, 4)) * np.diff([0, *shares]) ** 0.5
    z = steps.cumsum(axis=1) / np.sqrt(shares)
    assert (np.abs(z) > boundaries(shares)).any(axis=1).mean() == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize("shares", [(0.05,), (0.42, 0.68), (0.01, 0.98, 0.99, 1)])
def test_a_repeated_p_is_the_level_whose_boundary_it_touches(shares):
    levels = np.array([0.5, 0.05, 0.0123, 1e-6])
    touching = 2 * ndtr(-np.array([boundaries(shares, level)[-1] for level in levels]))
    assert repeated_p(touching, shares) == pytest.approx(levels, rel=0.01)
    assert repeated_p(np.array([nominal_level(shares)]), shares) == pytest.approx(0.05, rel=1e-5)
    assert (np.diff(repeated_p(np.geomspace(1e-300, 1, 2000), shares)) >= 0).all()
    np.testing.assert_equal(repeated_p(np.array([0, 1, np.nan]), shares), [0, 1, np.nan])


def test_repeated_p_values_agree_with_a_reference():
    """From rpact's getRepeatedPValues, whose p-values are one-sided."""
    for shares, p, expected in [
        ((0.42,), 0.0259343, 0.148912),
        ((0.42, 0.68), 0.00634175, 0.0248756),
    ]:
        assert repeated_p(np.array([2 * p]), shares) == pytest.approx(2 * expected, rel=1e-3)


def test_a_look_after_everything_was_seen_counts_as_unplanned():
    p = np.array([0.0001, 0.002])
    assert holm(p, (1, 1, 1)) == pytest.approx(holm(p, 3))
    assert holm(p, (1, 0.6, 1)) == pytest.approx(4 * holm(p, (0.6, 1)))


@pytest.mark.parametrize(
    "looks", [0, -1, 1.5, "0.5, 0.4", "0.5, 0.501", "0.5, 2", "nan", "inf", "x", [], [1] * 101, {}]
)
def test_looks_that_make_no_sense_are_refused(looks):
    with pytest.raises(InputError, match="the number of looks, or each look's share"):
        check_options("rating", {"looks": looks})


def test_a_planned_interval_leaves_out_zero_just_when_its_test_passes():
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"listener": np.arange(24) // 2, "system": [*"ab"] * 12})
    rows["answer"] = random.normal(size=24)
    asked = {"planned": "a vs b", "looks": "0.3, 0.6"}
    found = analyze(rows, "rating", **asked).tables["planned"].iloc[0]
    rows["answer"] -= found["ci_low"] * (rows["system"] == "a")
    touching = analyze(rows, "rating", **asked).tables["planned"].iloc[0]
    assert (touching["p"], touching["p_adjusted"]) == pytest.approx((0.05, 0.05), rel=1e-3)
