import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols

from benchmarks import simulated_ratings as simulated
from benchmarks.simulated_ratings import complete, latin_square, ragged, rate
from earmark_analysis.statistics.mixed_model import moments
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model
from earmark_analysis.statistics.mixed_model.terms import indicators
from tests.support.needs import program, reference_data

# Large enough that no variance is estimated below zero and pooled.
LOUD = dict.fromkeys([*simulated.VARIANCES, ("listener", "sentence")], 2.0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def all_pairs(model):
    return model.differences(*np.triu_indices(len(model.names), 1))


def test_two_systems_heard_by_everyone_give_the_paired_t_test(rng):
    ratings = rate(complete(12, systems=2, sentences=1).drop(columns="sentence"), rng)
    wide = ratings.pivot(index="listener", columns="system", values="answer")
    found, expected = all_pairs(fit_mixed_model(ratings)), stats.ttest_rel(wide[0], wide[1])
    assert found.p == pytest.approx([expected.pvalue])
    assert np.ravel(found.interval()) == pytest.approx(expected.confidence_interval())


def test_separate_listeners_give_the_t_test_on_their_means(rng):
    trials = complete(9, systems=2, sentences=6).drop(columns="sentence")
    ratings = rate(trials.assign(listener=trials.listener + 9 * trials.system), rng)
    means = ratings.groupby(["system", "listener"]).answer.mean()
    expected = stats.ttest_ind(means[0], means[1]).pvalue
    assert all_pairs(fit_mixed_model(ratings)).p == pytest.approx([expected])


def test_a_complete_design_gives_the_quasi_f_test(rng):
    ratings = rate(complete(8, systems=2, sentences=6), rng, LOUD)
    wide = ratings.pivot(index=["listener", "sentence"], columns="system", values="answer")
    gaps = (wide[0] - wide[1]).unstack().to_numpy()
    rest = gaps - gaps.mean(0) - gaps.mean(1, keepdims=True) + gaps.mean()
    squares = np.array(
        [6 * gaps.mean(1).var(ddof=1), 8 * gaps.mean(0).var(ddof=1), -(rest**2).sum() / 35]
    )
    found = all_pairs(fit_mixed_model(ratings))
    assert found.standard_error == pytest.approx([np.sqrt(squares.sum() / 48)])
    assert found.df == pytest.approx([squares.sum() ** 2 / (squares**2 / [7, 5, 35]).sum()])


@pytest.mark.parametrize("design", simulated.DESIGNS)
@pytest.mark.slow
def test_differences_agree_with_lmertest(design, rng, tmp_path):
    ratings = rate(simulated.DESIGNS[design](33), rng)
    ratings.assign(replication=1).to_csv(tmp_path / "ratings.csv", index=False)
    terms = " + ".join(f"(1 | {':'.join(roles)})" for roles in simulated.effects(ratings))
    script = Path(simulated.__file__).with_name("lmer_pairs.R")
    command = [program("Rscript"), script, "ratings.csv", f"answer ~ 0 + system + {terms}"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    reml, found = pd.read_csv(io.StringIO(printed)), all_pairs(fit_mixed_model(ratings))
    assert found.value == pytest.approx(reml["value"], abs=reml["standard_error"].mean() / 5)
    assert found.standard_error.mean() == pytest.approx(reml["standard_error"].mean(), rel=0.05)
    assert np.ravel(np.diff(found.interval(), axis=0)) == pytest.approx(
        2 * stats.t.isf(0.025, reml["df"]) * reml["standard_error"], rel=0.15
    )


def test_the_moment_equations_equal_their_dense_definition(rng):
    model = fit_mixed_model(rate(ragged(6, systems=3, sentences=4), rng))
    terms = model.components.terms
    forms = []
    for term in terms:
        removed = [model.system, *(other for other in terms if other.main and not term.main)]
        basis, members = indicators(removed).toarray(), indicators([term]).toarray()
        sweep = np.eye(len(basis)) - basis @ np.linalg.pinv(basis)
        forms.append(sweep @ (members / term.sizes) @ members.T @ sweep)
    found = moments.moments(model.response, model.system, terms)
    assert found.squares == pytest.approx([model.response @ a @ model.response for a in forms])
    expected = [[a[t.codes[:, None] == t.codes].sum() for t in terms] for a in forms]
    assert found.expected == pytest.approx(np.array(expected), abs=1e-8)
    alike = np.equal.outer(*2 * [[term.main for term in terms]])
    overlap = np.array([[np.vdot(a, b) for b in forms] for a in forms]) * alike
    assert found.overlap == pytest.approx(overlap, abs=1e-8)


@pytest.mark.parametrize("most_removed", [500, 10])
def test_blocks_change_little(most_removed, rng, monkeypatch):
    ratings = rate(latin_square(200, systems=4, sentences=40), rng)
    whole = all_pairs(fit_mixed_model(ratings))
    monkeypatch.setattr(moments, "LEVELS_PER_BLOCK", 50)
    monkeypatch.setattr(moments, "MOST_LEVELS_REMOVED", most_removed)
    found = all_pairs(fit_mixed_model(ratings))
    assert found.standard_error == pytest.approx(whole.standard_error, rel=0.1)
    if most_removed > 40:
        assert found.df == pytest.approx(whole.df, rel=0.15)
    else:
        # Sentences that are not removed add noise to the variances, which must show.
        assert (found.df < whole.df).all()


def own_sentences():
    trials = complete(10, systems=4, sentences=6)
    return trials.assign(sentence=trials.sentence + 6 * trials.system)


@pytest.mark.parametrize(
    "trials",
    [
        own_sentences(),
        pd.concat(2 * [complete(10, systems=4, sentences=6)]),
        ragged(12)[["listener", "system"]],
        ragged(12).drop(columns="sentence"),
    ],
    ids=["own sentences", "repeats", "listeners only", "stimuli only"],
)
@pytest.mark.slow
def test_standard_errors_match_the_real_scatter(trials, rng):
    models = [fit_mixed_model(rate(trials, rng)) for _ in range(60)]
    for found, truth in [(map(all_pairs, models), 0), ([m.means for m in models], 3)]:
        t = np.concatenate([(each.value - truth) / each.standard_error for each in found])
        assert 0.85 < np.sqrt(np.mean(t**2)) < 1.25


@pytest.mark.parametrize("leniency", [0.5, 2])
def test_lenient_listeners_who_mostly_heard_one_system_do_not_favor_it(leniency, rng):
    trials = complete(60, systems=1, sentences=20)
    lenient = trials.listener % 2
    trials["system"] = np.where((trials.sentence + trials.listener // 2) % 10, lenient, 1 - lenient)
    ratings = trials.assign(answer=rng.normal(3 + leniency * lenient, 0.3))
    model = fit_mixed_model(ratings)
    assert np.diff(model.means.value) > 0.7 * leniency
    within_listeners = ols("answer ~ system + C(listener)", ratings).fit().params["system"]
    assert -all_pairs(model).value == pytest.approx([within_listeners], abs=0.01)


def test_a_system_that_divides_listeners_gets_a_wider_interval(rng):
    ratings = rate(complete(60, systems=6, sentences=1).drop(columns="sentence"), rng)
    ratings.loc[ratings.system == 0, "answer"] += rng.normal(0, 3, 60)
    wide = ratings.pivot(index="listener", columns="system", values="answer")
    model = fit_mixed_model(ratings)
    assert model.means.standard_error == pytest.approx(wide.sem(), rel=0.15)
    found = model.differences(np.array([0, 1]), np.array([1, 2])).standard_error
    assert found == pytest.approx([(wide[0] - wide[1]).sem(), (wide[1] - wide[2]).sem()], rel=0.15)


def test_giving_every_answer_twice_adds_no_certainty(rng):
    ratings = rate(latin_square(10), rng)
    once, twice = (all_pairs(fit_mixed_model(pd.concat(n * [ratings]))) for n in (1, 2))
    assert twice.standard_error == pytest.approx(once.standard_error, rel=0.01)


def test_names_order_and_units_do_not_matter(rng):
    ratings = rate(ragged(20), rng)
    other = ratings.sample(frac=1, random_state=0)
    other = other.assign(listener=-other.listener, errors=1000 + other.answer / 100)
    expected = all_pairs(fit_mixed_model(ratings)).p
    assert all_pairs(fit_mixed_model(other, response="errors")).p == pytest.approx(expected, 1e-4)


def test_three_listeners_in_perfect_accord_prove_little():
    ratings = complete(3, systems=2, sentences=1).drop(columns="sentence")
    found = all_pairs(fit_mixed_model(ratings.assign(answer=ratings.listener + ratings.system)))
    assert found.value == pytest.approx([-1])
    assert 0.04 < found.p[0] < 0.1


@pytest.mark.parametrize(
    ("file", "halved", "splits"),
    [
        ("vcc2020-naturalness.csv.gz", "listener", 5),
        ("vcc2020-naturalness.csv.gz", "stimulus", 5),
        ("codec-mushra.csv", "listener", 30),
        ("codec-mushra.csv", "sentence", 30),
    ],
)
@pytest.mark.slow
def test_a_real_system_is_seldom_called_different_from_itself(file, halved, splits, rng):
    names = {"signal": "sentence", "condition": "system", "score": "answer"}
    ratings = pd.read_csv(reference_data() / "answers" / file).rename(columns=names)
    ratings = ratings[~ratings.system.str.endswith("_cross")]
    unit, system = (pd.factorize(ratings[name])[0] for name in (halved, "system"))
    even = 2 * np.arange(system.max() + 1)
    ours, naive = [], []
    for _ in range(splits):
        halves = ratings.assign(system=2 * system + rng.permutation(unit.max() + 1)[unit] % 2)
        ours.append(fit_mixed_model(halves).differences(even, even + 1).p)
        summary = halves.groupby("system").answer.agg(["mean", "std", "size"]).to_numpy().T
        naive.append(stats.ttest_ind_from_stats(*summary[:, even], *summary[:, even + 1]).pvalue)
    assert np.mean(np.less(ours, 0.05)) < 0.08 < np.mean(np.less(naive, 0.05))


def test_a_steady_pair_beside_noisy_systems_is_tested_as_it_is_alone(rng):
    ratings = rate(complete(20, systems=6, sentences=10), rng, LOUD)
    ratings["answer"] *= np.where(ratings.system < 2, 1, 10)
    among, alone = (all_pairs(fit_mixed_model(ratings[ratings.system < n])) for n in (6, 2))
    assert among.standard_error[0] == pytest.approx(alone.standard_error[0], rel=0.1)
    assert among.df[0] == pytest.approx(alone.df[0], rel=0.25)


def test_a_system_at_the_ceiling_is_not_corrected_for_its_listeners(rng):
    ratings = rate(ragged(20), rng, LOUD)
    ratings.loc[ratings.system == 0, "answer"] = 12
    model = fit_mixed_model(ratings)
    assert model.adjusted_means[0] == pytest.approx(12)
    assert np.abs(model.adjusted_means - model.means.value)[1:].max() > 0.1
    assert 0 < model.means.standard_error[0] < 0.1 * model.means.standard_error[1:].min()


def test_fixed_speakers_give_the_paired_t_test_on_the_listeners_means(rng):
    trials = complete(12, systems=2, sentences=3).rename(columns={"sentence": "speaker"})
    ratings = rate(trials, rng, LOUD | {("speaker", "system"): 20})
    wide = ratings.pivot_table(index="listener", columns="system", values="answer")
    found = all_pairs(fit_mixed_model(ratings, fixed_speakers=True))
    assert found.p == pytest.approx([stats.ttest_rel(wide[0], wide[1]).pvalue])


def test_listeners_in_perfect_accord_about_fixed_speakers_leave_the_doubt_of_rounding():
    ratings = complete(3, systems=2, sentences=2).rename(columns={"sentence": "speaker"})
    ratings["answer"] = ratings.system * (1 + ratings.speaker)
    found = all_pairs(fit_mixed_model(ratings, fixed_speakers=True))
    assert found.standard_error == pytest.approx([np.sqrt(2 / 6 / 12)])
