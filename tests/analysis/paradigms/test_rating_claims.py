"""What ratings and transcripts are said to show: for whom, on what scale, and in what order."""

import html

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks.simulated_ratings import complete, latin_square, rate, within_speakers
from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.statistics.holm import holm


def analysis_of(answers, paradigm="rating", **options):
    return load_part(answers, paradigm, None, options).whole


def findings(*given, **options):
    return " ".join(analysis_of(*given, **options).findings())


def voiced(voices, systems=2):
    """System 1 is better, by a point with one voice and by two with the next."""
    trials = within_speakers(20, systems, 12 * voices, voices)
    rows = rate(trials, np.random.default_rng(0), {("listener",): 0.1})
    lead = (rows.system == 1) * (1 + rows.speaker % 2)
    return rows.assign(answer=(rows.answer - 1 + lead).clip(1, 5))


def as_transcripts(ratings):
    return ratings.assign(
        truth="a b c d e", answer=["a b c d e"[: 2 * int(n)] for n in ratings.answer]
    )


@pytest.mark.parametrize("paradigm", ["rating", "mushra", "transcription"])
@pytest.mark.parametrize(("voices", "default"), [(2, "fixed"), (4, "fixed"), (5, "random")])
def test_speakers_are_random_from_five_up(paradigm, voices, default):
    answers = as_transcripts(voiced(voices)) if paradigm == "transcription" else voiced(voices)
    errors = {
        option: analyze(answers, paradigm, speakers=option).tables["comparisons"]["se"].item()
        for option in (None, "fixed", "random")
    }
    assert errors[None] == errors[default]
    assert errors["random"] > 2 * errors["fixed"]


@pytest.mark.parametrize("speakers", ["fixed", "random"])
def test_a_difference_that_is_shown_for_the_tested_voices_alone_is_told_both_ways(speakers):
    said = findings(voiced(2), speakers=speakers)
    assert "for these two voices (p < 0.001)" in said
    assert "for new voices like the two tested (p = 0." in said
    said = findings(as_transcripts(voiced(2, systems=3)), "transcription", speakers=speakers)
    assert "2 differed significantly for these two voices" in said
    assert "for new voices like the two tested" in said


def test_a_difference_that_holds_for_new_voices_is_told_once():
    said = findings(voiced(12))
    assert "a significant difference for new voices like the 12 tested" in said
    assert "for these" not in said


def test_nothing_is_claimed_of_voices_that_are_not_named_or_not_sampled():
    assert "voice" not in findings(voiced(2).drop(columns="speaker"))
    own = voiced(2, systems=6).assign(speaker=lambda rows: rows.system)
    assert "for these 6 voices" in findings(own)
    assert "new voices" not in findings(own)


def test_every_adjusted_p_allows_for_looks():
    ratings = rate(latin_square(10, systems=3), np.random.default_rng(0))
    ratings["answer"] += ratings.system / 2
    tables = analyze(ratings, "rating", looks=3, baseline="0", margin=2).tables
    typed = analyze(as_transcripts(voiced(2, 3)), "transcription", looks=3).tables["comparisons"]
    for rows in [tables["comparisons"], tables["equivalence"], tables["wilcoxon"], typed]:
        expected = holm(rows["p"].to_numpy(), 3)
        assert rows["p_adjusted"].to_numpy() == pytest.approx(expected, rel=1e-9, abs=0)
        assert expected.min() < 1


def tiny():
    return complete(2, 2, 2).assign(answer=[1, 1, 5, 4, 4, 3, 2, 3], kind="read")


@pytest.mark.parametrize(("scale", "ends"), [(None, (1, 5)), ("0,6", (0, 6)), ((-1, 9), (-1, 9))])
def test_intervals_stay_inside_the_scale(scale, ends):
    tables = analyze(tiny(), "rating", scale=scale, by="kind").tables
    for name in ("scores", "scores_by_attribute"):
        assert ends[0] <= tables[name]["ci_low"].min() < tables[name]["ci_high"].max() <= ends[1]
    assert (tables["scores"]["ci_low"].min(), tables["scores"]["ci_high"].max()) == ends
    assert tables["comparisons"]["ci_high"].item() == ends[1] - ends[0]


def test_the_report_says_which_scale_was_assumed(tmp_path):
    analyze(tiny(), "rating").write(tmp_path)
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "was not stated, and was assumed to run from 1 to 5" in page
    assert "The scale ran from 1 to 7." in " ".join(analysis_of(tiny(), scale="1,7").methods())


def test_each_of_several_scales_has_its_own_ends():
    both = pd.concat([tiny().assign(scale=name) for name in ("quality", "accent")])
    scores = analyze(both, "rating", scale="quality=1,5, accent=1,9").tables["scores"]
    assert scores.groupby("scale")["ci_high"].max().to_dict() == {"accent": 9, "quality": 5}


@pytest.mark.parametrize(
    ("scale", "complaint"),
    [
        ("1,4", "is off the scale of 1 to 4"),
        ("5,1", "the lowest and the highest"),
        ("five", "the lowest and the highest"),
        (5, "the lowest and the highest"),
        ("1,inf", "the lowest and the highest"),
        ("accent=1,5", "no scale is named 'accent'"),
    ],
)
def test_a_wrong_scale_is_refused(scale, complaint):
    with pytest.raises(InputError, match=complaint):
        analyze(tiny(), "rating", scale=scale)


def test_a_system_without_an_error_gets_wilsons_interval():
    ratings = rate(latin_square(20, 2, 20), np.random.default_rng(0), {})
    typed = as_transcripts(ratings.assign(answer=np.where(ratings.system, ratings.answer, 5)))
    typed["truth"] += typed.sentence.map(lambda n: " z" * n)
    typed["answer"] += typed.sentence.map(lambda n: " z" * n)
    best = analyze(typed, "transcription").tables["scores"].iloc[0]
    assert (best["errors"], best["ci_low"]) == (0, 0)
    alpha = 2 * stats.norm.sf(stats.t.isf(0.025, best["df"]))
    expected = proportion_confint(0, best["words"], alpha, method="wilson")[1]
    assert best["ci_high"] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("paradigm", ["rating", "transcription"])
def test_a_system_that_met_lenient_listeners_is_not_called_the_best(paradigm):
    trials = complete(40, systems=1, sentences=20)
    lenient = trials.listener % 2
    flattered = np.where((trials.sentence + trials.listener // 2) % 5, lenient, 1 - lenient)
    opinion = np.random.default_rng(0).normal(2.2 + 2 * lenient - 0.5 * flattered, 0.4)
    answers = trials.assign(system=np.take(["good", "flattered"], flattered))
    answers["answer"] = opinion.round().clip(1, 5)
    assert answers.groupby("system")["answer"].mean().idxmax() == "flattered"
    answers = as_transcripts(answers) if paradigm == "transcription" else answers
    tables = analyze(answers, paradigm).tables
    assert tables["scores"]["system"].tolist() == ["good", "flattered"]
    assert tables["comparisons"]["difference"].item() > 0
    top = tables["scores"]["adjusted_mean"].iloc[0]
    rated, erred = f"highest mean rating, {top:.2f}", f"lowest word error rate, {top:.1%}"
    assert f"good had the {rated if paradigm == 'rating' else erred}" in findings(answers, paradigm)


def test_equivalence_that_is_shown_for_the_tested_voices_alone_is_told_both_ways():
    said = findings(voiced(2), baseline="0", margin=2)
    assert "For these two voices, equivalence to 0, within 2 points, was shown for 1." in said
    assert (
        "new voices like the two tested, equivalence to 0, within 2 points, was shown for no"
        in said
    )


@pytest.mark.parametrize("paradigm", ["rating", "transcription", "classification", "preference"])
def test_an_empty_cell_is_no_fifth_voice(paradigm):
    rows = voiced(4).astype({"speaker": str})
    rows["stimulus"] = rows.groupby(["speaker", "sentence", "system"]).ngroup()
    rows.loc[rows["stimulus"] == 0, "speaker"] = ""
    answers = {
        "transcription": as_transcripts(rows),
        "preference": rows.assign(
            first=rows.system, second=1 - rows.system, answer=rows.answer - 3
        ),
    }.get(paradigm, rows)
    analysis = analysis_of(answers, paradigm)
    said = " ".join([*analysis.findings(), *analysis.methods()])
    assert "for these four voices" in said
    assert "5 tested" not in said


def test_a_short_scale_is_not_said_to_be_mushras():
    analysis = analysis_of(voiced(2), "mushra")
    assert "No rating is above 10" in " ".join(analysis.findings())
    assert "to 100" not in " ".join(analysis.methods())


@pytest.mark.parametrize("stray", [55, 99, -1])
def test_a_value_far_from_the_other_ratings_is_refused_unless_the_scale_holds_it(stray):
    answers = voiced(2)
    answers.loc[7, "answer"] = stray
    with pytest.raises(InputError, match=f"'{stray}' lies far .* from 1 to 5"):
        analyze(answers, "rating")
    assert analyze(answers, "rating", scale="-1,100").tables["scores"]["n"].sum() == len(answers)


def test_the_tail_of_a_measure_is_a_rating():
    answers = voiced(2).astype({"answer": float})
    answers.loc[7, "answer"] = -4.02
    assert analyze(answers, "rating").tables["scores"]["n"].sum() == len(answers)


def test_perfect_transcripts_still_leave_an_upper_limit():
    answers = as_transcripts(voiced(2).assign(answer=5))
    scores = analyze(answers, "transcription").tables["scores"]
    exact = proportion_confint(0, scores["words"], method="beta")[1]
    assert scores["ci_low"].tolist() == pytest.approx([0, 0])
    assert scores["ci_high"].between(exact, 1.5 * exact).all()


def test_the_findings_tell_of_looks():
    told = [analyze(voiced(2), "rating", looks=looks).document().findings for looks in (1, 3)]
    assert ["3 looks" in str(own) for own in told] == [False, True]
