"""The option `by`: cells, interactions, and what the report says of them."""

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from scipy import stats

from benchmarks.simulated_ratings import complete
from earmark_analysis import analyze
from earmark_analysis.document.blocks import Figure, Place, TableBlock
from earmark_analysis.errors import InputError

pytestmark = pytest.mark.slow


def trials(listeners=12, systems="AB", sentences=8):
    rows = complete(listeners, len(systems), sentences)
    return rows.assign(
        system=np.array(list(systems))[rows.system],
        gender=np.array(["female", "male"])[rows.sentence % 2],
    )


def hurt(rows):
    return (rows.system == "A") & (rows.gender == "male")


def noise(rows, size=0.5):
    return np.random.default_rng(0).normal(0, size, len(rows))


def ratings(rows=None):
    rows = trials() if rows is None else rows
    mean = np.where(hurt(rows), 2.4, np.where(rows.system == "A", 4.2, 3.3))
    return rows.assign(answer=(mean + noise(rows)).round().clip(1, 5))


def right(rows):
    return np.where(hurt(rows), -0.3, 0.7) + noise(rows) > 0


def said(report):
    return " ".join(line for found in report.document().findings for line in found.sentences)


def answers_of(paradigm):
    """In each, A does worse than B with male voices, and the cell's true mean is given."""
    rows = trials(sentences=16)
    ok = right(rows)
    condition = rows.rename(columns={"system": "condition"})
    same = np.where(rows.sentence < 8, "same", "different")
    other = np.where(rows.sentence < 8, "different", "same")
    answers = {
        "rating": rows.assign(answer=1 + 4 * ok),
        "mushra": rows.assign(answer=100 * ok),
        "transcription": rows.assign(truth="one two", answer=np.where(ok, "one two", "")),
        "abx": condition.assign(answer=np.where(ok, "correct", "incorrect")),
        "classification": rows.assign(
            stimulus=rows.system + rows.sentence.astype(str),
            truth="x",
            answer=np.where(ok, "x", "y"),
        ),
        "same-different": condition.assign(
            first="p", second="q", truth=same, answer=np.where(ok, same, other)
        ),
    }
    share = ok[hurt(rows)].mean()
    return answers[paradigm], {"rating": 1 + 4 * share, "transcription": 1 - share}.get(
        paradigm, 100 * share
    )


@pytest.mark.parametrize(
    "paradigm", ["rating", "mushra", "transcription", "abx", "classification", "same-different"]
)
def test_every_paradigm_finds_a_system_that_fails_on_one_kind_of_voice(paradigm):
    answers, mean = answers_of(paradigm)
    report = analyze(answers, paradigm, by="gender")
    cells = report.tables["cells"]
    assert list(cells) == ["attribute", "value", "system", "n", "mean", "ci_low", "ci_high"]
    cell = cells.set_index(["value", "system"]).loc["male", "A"]
    assert (cell["n"], cell["mean"]) == (96, pytest.approx(mean))
    assert cell["ci_low"] < mean < cell["ci_high"]
    (test,) = report.tables["interactions"].itertuples()
    assert (test.attribute, test.df1) == ("gender", 1)
    assert test.p == pytest.approx(stats.f.sf(test.f, 1, test.df2))
    assert test.p < 0.01
    pairs = report.tables["comparisons_by_attribute"].set_index("value")
    assert pairs["p_adjusted"]["male"] < 0.05 < pairs["p_adjusted"]["female"]
    assert "depended on gender (F(1, " in said(report)


def test_the_finding_tells_of_a_reversal_and_the_plot_shows_the_cells():
    report = analyze(ratings(), "rating", by="gender")
    means = report.tables["cells"].set_index(["system", "value"])["mean"]
    gap = means["A"] - means["B"]
    text = said(report)
    assert f"Where gender was female, A was rated {gap['female']:.2f} points higher than B" in text
    assert f"Where gender was male, A was rated {-gap['male']:.2f} points lower than B" in text
    assert f"A went from {means['A', 'male']:.2f} for male to {means['A', 'female']:.2f}" in text
    blocks = [b for c in report.document().chapters for s in c.sections for b in s.blocks]
    (plot,) = [b for b in blocks if isinstance(b, Figure) and b.name.startswith("cells")]
    plot.draw(canvas := Canvas())
    assert [list(line.get_ydata()) for line in canvas.axes[0].lines] == [
        means[name].tolist() for name in "AB"
    ]


@pytest.mark.parametrize("graded", [False, True])
def test_a_preference_that_changes_with_the_voice_is_an_interaction(graded):
    rows = trials(systems="A", sentences=16)
    leads = (rows.listener + rows.sentence // 2) % 2 == 0
    second = np.where(leads, -1, 1) * (np.where(hurt(rows), -1, 1) + noise(rows, 1))
    answers = rows.drop(columns=["system", "gender"]).assign(
        first=np.where(leads, "A", "B"),
        second=np.where(leads, "B", "A"),
        first_gender=rows.gender,
        second_gender=rows.gender,
        answer=second.round() if graded else np.where(second > 0, "second", "first"),
    )
    tables = analyze(answers, "preference", by="gender").tables
    means, even = tables["cells"].set_index(["value", "system"])["mean"], 0 if graded else 50
    assert means["male", "A"] < even < means["female", "A"]
    assert means["male", "A"] + means["male", "B"] == pytest.approx(2 * even)
    assert tables["interactions"]["p"].item() < 0.001
    assert "main_effects" not in tables


def test_a_leaning_to_the_first_clip_does_not_pass_for_an_interaction():
    rows = trials(systems="A", sentences=16)
    answers = rows.drop(columns="system").assign(
        first=np.where(hurt(rows), "B", "A"),
        second=np.where(hurt(rows), "A", "B"),
        answer=np.where(noise(rows, 1) > 1, "second", "first"),
    )
    report = analyze(answers, "preference", by="gender")
    assert "interactions" not in report.tables
    assert "changed their playing order along with gender" in said(report)


def grouped():
    """Each group numbers its listeners from 0."""
    rows = trials(16)
    rows["gender"] = np.where(rows.listener < 8, "female", "male")
    return ratings(rows).assign(group=rows.gender + " panel", listener=rows.listener % 8)


@pytest.mark.parametrize("by", ["group", "gender"])
def test_groups_are_tested_against_each_other_as_different_people(by):
    answers = grouped()
    tables = analyze(answers, "rating", by=by).tables
    apart = answers.assign(listener=answers.group + answers.listener.astype(str))
    pooled = analyze(apart, "rating", by="group", pool_groups=True).tables
    assert set(tables["scores"]["group"]) == {"female panel", "male panel"}
    assert tables["cells"]["group"].tolist() == [""] * 4
    for name in ("interactions", "main_effects"):
        figures = tables[name][["df2", "f"]].to_numpy()
        assert figures == pytest.approx(pooled[name][["df2", "f"]].to_numpy())
        assert tables[name]["p"].item() < 0.001


def test_an_attribute_that_varies_within_groups_is_tested_in_each():
    answers = ratings().assign(group=lambda rows: rows.listener % 2)
    tests = analyze(answers, "rating", by="gender, group").tables["interactions"]
    assert tests[["group", "attribute"]].to_numpy().tolist() == [
        ["0", "gender"],
        ["1", "gender"],
        ["", "group"],
    ]


def test_attributes_are_corrected_for_their_number_and_for_looks():
    answers = ratings().assign(listener_hand=lambda rows: rows.listener % 2)
    report = analyze(answers, "rating", by="gender, listener_hand", looks=2)
    tests = report.tables["interactions"]
    assert tests["p_adjusted"].tolist() == pytest.approx((tests["p"] * [8, 4]).clip(upper=1))
    assert "not shown that the differences between systems depended on listener_hand" in said(
        report
    )


def test_a_reference_that_never_drops_is_told_from_a_change_among_contenders():
    rows = trials(systems="ABR").replace({"R": "reference"})
    score = np.where(rows.gender == "male", 40, 70) + noise(rows, 5)
    answers = rows.assign(answer=np.where(rows.system == "reference", 100, score.round()))
    assert "That is not shown among the contenders alone" in said(
        analyze(answers, "mushra", by="gender")
    )


def test_mushra_compares_a_copy_of_the_reference_fairly_within_each_value():
    rows = trials(60, "AR").replace({"R": "reference"})
    answers = rows.assign(answer=np.where(noise(rows, 1) > 1, 60, 100))
    answers["everywhere"] = "yes"
    tables = analyze(answers, "mushra", by="everywhere").tables
    within, overall = tables["comparisons_by_attribute"].iloc[0], tables["comparisons"].iloc[0]
    assert within["p"] == pytest.approx(overall["p"])
    assert abs(within["difference"]) < np.ptp(tables["cells"]["mean"]) / 2


def test_what_holds_only_for_the_voices_tested_says_so():
    rows = trials(sentences=16).assign(speaker=lambda rows: rows.sentence % 4)
    answers = rows.assign(answer=3 + 2 * ((rows.system == "A") & (rows.speaker == 1)) + noise(rows))
    text = said(analyze(answers, "rating", by="gender"))
    assert "for these four voices. That is not shown for new voices (F(" in text


@pytest.mark.parametrize(
    ("kind", "told"),
    [
        (lambda rows: "one", "All answers had the same kind (one)"),
        (lambda rows: rows.system, "no two systems were both heard with the same two values"),
        (lambda rows: rows.listener, "there are too few listeners"),
        (lambda rows: rows.sentence, "hold only for those sentences"),
        (lambda rows: rows.gender.mask(rows.sentence < 2, ""), "leave out 48 answers without a"),
    ],
)
def test_what_cannot_be_tested_is_said(kind, told):
    assert told in said(analyze(ratings().assign(kind=kind), "rating", by="kind"))


def test_too_many_values_are_named_and_not_fitted():
    answers = answers_of("abx")[0].reset_index(names="row")
    report = analyze(answers, "abx", by="row")
    assert "cells" not in report.tables
    assert "With 384 values, row makes 384 cells. It was not tested" in said(report)


def test_a_misspelt_attribute_is_refused_at_once():
    with pytest.raises(InputError, match="Did you mean 'gender'"):
        analyze(answers_of("abx")[0], "abx", by="gendre")


def test_the_values_of_two_clips_take_their_printed_names_and_order():
    answers = answers_of("abx")[0].rename(columns={"gender": "first_gender"})
    answers["second_gender"] = answers["first_gender"]
    document = analyze(answers, "abx", by="gender", names="male=Men, female=Donne").document()
    blocks = [b for c in document.chapters for s in c.sections for b in s.blocks]
    (cells,) = [b.rows for b in blocks if isinstance(b, TableBlock) and b.name == "cells"]
    assert cells["value"].unique().tolist() == ["Men", "Donne"]


def test_without_conditions_the_main_effect_is_the_result():
    answers = answers_of("abx")[0].drop(columns="condition")
    assert "Percent correct depended on gender" in said(analyze(answers, "abx", by="gender"))
    alone = analyze(answers[answers.listener == 0], "abx", by="gender")
    assert "The effect of gender cannot be tested, since there are too few" in said(alone)


def test_only_an_interaction_that_is_shown_has_its_plot_at_the_front():
    answers = ratings().assign(hand=lambda rows: rows.listener % 2)
    chapters = analyze(answers, "rating", by="gender, hand").document().chapters
    front = [b for c in chapters for s in c.sections if s.place == Place.ANSWER for b in s.blocks]
    names = [block.name.strip() for block in front]
    assert "cells gender" in names
    assert "cells hand" not in names
