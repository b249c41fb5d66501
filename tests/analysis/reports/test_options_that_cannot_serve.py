"""An option that can do nothing, or would mislead, is refused or remarked on."""

import numpy as np
import pytest

from earmark_analysis import analyze, compare
from earmark_analysis.errors import InputError
from tests.analysis.reports.test_bridging import LAST_WEEK, evaluation
from tests.analysis.reports.test_planned import answers_for, findings, preferences, ratings


def rated(*values):
    rows = ratings(6)
    return rows.assign(answer=rows.answer.round(), kind=np.array(values)[rows.listener % 3])


@pytest.mark.parametrize(
    ("kind", "margin"), [("rating", 4), ("graded preference", 3), ("abx", 100), ("mushra", 100)]
)
def test_a_margin_that_holds_every_difference_is_refused(kind, margin):
    answers, paradigm = answers_for(kind), kind.split()[-1]
    options = {"planned": "new vs base", **({"scale": (1, 5)} if kind == "rating" else {})}
    if kind == "rating":
        answers["answer"] = answers["answer"].clip(1, 5)
    analyze(answers, paradigm, margin=margin - 0.5, **options)
    with pytest.raises(InputError, match="Option 'margin'"):
        analyze(answers, paradigm, margin=margin, **options)


def test_values_of_by_that_differ_only_in_case_are_asked_about():
    answers = rated("male", "Male", "female")
    with pytest.raises(InputError, match="kind is spelt both 'male' and 'Male'"):
        analyze(answers, "rating", by="kind")
    one = analyze(answers, "rating", by="kind", letter_case="ignore")
    assert set(one.tables["cells"]["value"]) == {"male", "female"}
    two = analyze(answers, "rating", by="kind", letter_case="keep")
    assert "differ only in letter case, and were kept apart" in " ".join(findings(two))


def test_an_empty_cell_is_no_value_of_by():
    tables = analyze(rated("a", "b", ""), "rating", by="kind").tables
    assert tables["scores_by_attribute"].set_index("value")["n"].to_dict() == {"a": 8, "b": 8}
    counts = tables["distribution"].query("attribute == 'kind'").groupby("value")["n"].sum()
    assert counts.to_dict() == {"a": 8, "b": 8}


def test_by_system_says_that_it_crosses_nothing():
    told = " ".join(findings(analyze(rated(*"abc"), "rating", by="system")))
    assert "the systems cannot be crossed with themselves" in told


def test_compare_refuses_a_plan_and_remarks_on_one_that_a_part_brings():
    sides = evaluation(1, LAST_WEEK), evaluation(2, LAST_WEEK)
    with pytest.raises(InputError, match="give it to analyze"):
        compare(*sides, "rating", planned="a vs b")
    notes = compare(*sides, "rating", first_options={"planned": "a vs b"}).document().notes
    assert "These options serve only an evaluation’s own report: planned." in notes


def test_the_tables_of_compare_keep_the_names_as_given():
    sides = evaluation(1, {"a": 40, "b": 50, "new": 45}), evaluation(2, LAST_WEEK)
    report = compare(*sides, "rating", first_options={"names": "new=Ours, a=Anchor"})
    assert set(report.tables["bridged"]["first"]) == {"new", "a", "b"}
    assert set(report.tables["differences"]["name"]) == {"a", "b"}
    assert "Ours" in " ".join(findings(report))


def test_compare_says_that_it_cannot_place_a_preferred_system():
    answers = preferences(graded=False)
    fewer = answers[(answers["first"] != "new") & (answers["second"] != "new")]
    notes = compare(answers, fewer, "preference").document().notes
    assert any("for ratings, MUSHRA and transcription alone" in note for note in notes)
