"""An answer that can mean one thing is read, and one that could mean two is refused with both."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.errors import InputError
from earmark_analysis.reports.analysis import analyze_study, load_part
from tests.support.reading import counts, means, readings, told


def ratings(*answers):
    return " / ".join(["listener,system,answer", *(f'l{i},a,"{a}"' for i, a in enumerate(answers))])


def labels(*answers):
    rows = (
        f'l{i},clip,"{answer.replace(chr(34), 2 * chr(34))}"' for i, answer in enumerate(answers)
    )
    return " / ".join(["listener,stimulus,answer", *rows])


def shares(report):
    return report.tables["shares"].set_index("label")["percent"].round().to_dict()


def preferences(*answers, systems=("new", "old")):
    """The first system comes first in every other trial."""
    rows = (f"l{i // 2},{systems[i % 2]},{systems[1 - i % 2]},{a}" for i, a in enumerate(answers))
    return " / ".join(["listener,first,second,answer", *rows])


def winner(report):
    return report.document().findings[0].sentences[0].partition(" (")[0]


def test_skipped_answers_are_left_out_and_counted(rated):
    report = rated(ratings(4, "", "NA", "n/a", "None", "null", 2))
    assert (means(report), counts(report)) == ({"a": 3}, {"a": 2})
    assert "It used 2 rows, and left out 5 rows with no answer." in told(report)


@pytest.mark.parametrize(
    ("answers", "mean"),
    [
        (("4 - Good", "5: Excellent", "3 (fair)", "4"), 4),
        (("Much worse (-3)", "-1 Slightly worse", "Better = 1"), -1),
        (("３．５", "４．５"), 4),
        (("Good", "poor", "Excellent", "BAD"), 3),
    ],
)
def test_ratings_may_come_in_words(rated, answers, mean):
    assert means(rated(ratings(*answers))) == {"a": mean}


def test_words_that_may_be_no_rating_are_refused(rated):
    run = partial(rated, ratings("4 - Good", "2 - Poor", "6 - Don't know"))
    assert [*map(means, readings(run, "may be no rating"))] == [{"a": 3}, {"a": 4}]
    with pytest.raises(InputError, match='--recode "3 or 4=NUMBER"'):
        rated(ratings(4, "3 or 4"))


@pytest.mark.parametrize("code", [-1, 8, 9, 98, 99, 999, -99])
def test_a_code_is_refused_however_often_it_occurs(rated, code):
    run = partial(rated, ratings(2, 3, 4, code, code, code))
    assert [*map(means, readings(run, f"'{code}' lies far"))] == [{"a": 3}, {"a": (3 + code) / 2}]


@pytest.mark.parametrize(
    "answers", [(-1, 0, 1), (-1, 0, 2, 3), (-3, -1, 2), (1, 9), (2, 6, 9), (99, 40, 12, 9), (-1, 1)]
)
def test_a_real_rating_is_not_taken_for_a_code(rated, answers):
    assert counts(rated(ratings(*answers))) == {"a": len(answers)}


def test_missing_matches_a_number_however_it_is_written(rated):
    assert means(rated(ratings(4, "-1.0", "−1", 99), missing=[-1, 99])) == {"a": 4}


@pytest.mark.parametrize("code", ["None", "null", "NA", "-1", "999"])
def test_a_label_that_may_stand_for_no_answer_is_refused(rated, code):
    run = partial(rated, labels("x", "x", "y", code), "classification")
    assert [*map(shares, readings(run, f"'{code}'"))] == [
        {"x": 67, "y": 33},
        {"x": 50, "y": 25, code: 25},
    ]


def test_labels_that_people_write_are_labels(rated):
    assert set(shares(rated(labels("none", "na", "", "n/a"), "classification"))) == {"none", "na"}


@pytest.mark.parametrize("answer", ["1.0", "1"])
def test_labels_match_their_truth_as_pandas_and_r_write_them(rated, answer):
    text = f"listener,stimulus,answer,truth / l,a,{answer},1 / l,b,2,2 / l,c,2,NA"
    overall = rated(text, "classification").tables["accuracy"].iloc[0]
    assert (overall["n"], overall["percent_correct"]) == (2, 100)


@pytest.mark.parametrize("mark", ["#", ";", ", ", "+", " "])
def test_tags_that_another_mark_joins_are_refused(rated, mark):
    run = partial(rated, labels(f"hum{mark}hiss", f"hiss{mark}hum", "hiss", ""), "tagging")
    several, one = readings(run, "could be one tag, or several")
    assert (shares(several), len(shares(one))) == ({"hiss": 75, "hum": 50}, 3)


def test_tags_may_be_lists_and_may_hold_marks(rated):
    listed = labels("['hum', 'hiss']", '{"choices": ["hiss", "hum"]}', "hiss", "[]")
    assert shares(rated(listed, "tagging")) == {"hiss": 75, "hum": 50}
    plain = labels("yes/no question|noise", "wh question", "background noise", "other, unclear")
    assert len(shares(rated(plain, "tagging"))) == 5


def test_none_among_tags_has_three_readings(rated):
    run = partial(rated, labels("hum", "None"), "tagging")
    expected = [{"hum": 100}, {"hum": 50, "None": 50}, {"hum": 50}]
    assert [*map(shares, readings(run, "'None' could be a label"))] == expected


def test_names_that_differ_only_in_letter_case_are_refused(rated):
    run = partial(rated, "listener,system,answer / l,vits,4 / m,VITS,2")
    expected = [{"vits": 3}, {"vits": 4, "VITS": 2}]
    assert [*map(means, readings(run, "spelt both 'vits' and 'VITS'"))] == expected
    run = partial(rated, labels("e|x", "E"), "tagging")
    expected = [{"e": 100, "x": 50}, {"e": 50, "E": 50, "x": 50}]
    assert [*map(shares, readings(run, "spelt both"))] == expected


@pytest.mark.parametrize("answers", ["A B A A", "left right first first", "new new new old"])
def test_a_preference_may_name_a_side_or_the_winner(rated, answers):
    assert winner(rated(preferences(*answers.split()), "preference")) == "new won 75.0%"


@pytest.mark.parametrize("answers", ["1211", "0100"])
def test_preferences_that_take_two_numbers_are_refused(rated, answers):
    run = partial(rated, preferences(*answers), "preference")
    one, other, _ = readings(run, "no grade is below 0")
    assert (winner(one), winner(other)) == ("new won 75.0%", "old won 75.0%")


def test_systems_called_a_and_b_make_such_answers_ambiguous(rated):
    run = partial(rated, preferences(*"BABABB", systems="AB"), "preference")
    names, places = readings(run, "could name the system that won, or the place")
    assert (winner(names), winner(places)) == ("B won 66.7%", "B won 83.3%")


def test_choices_in_other_words_are_recoded(rated):
    text = "listener,first,second,answer / l,p,q,Same voice / m,p,q,Two voices / n,p,q,Not sure"
    with pytest.raises(InputError, match='--recode "Same voice=same"'):
        rated(text, "same-different")
    report = rated(text, "same-different", recode="same*=same, two*=different", missing="not*")
    assert "(50.0%)" in report.document().findings[0].sentences[0]


def test_abx_answers_may_say_only_whether_they_were_right(rated):
    report = rated("listener,answer / l,correct / l,incorrect / m,Correct / m,correct", "abx")
    row = report.tables["discrimination"].iloc[0]
    assert (row["percent_correct"], row["d_prime"]) == (75, pytest.approx(2 * 0.67449, abs=1e-4))
    with pytest.raises(InputError, match="no column for truth"):
        rated("listener,answer / l,A / l,B", "abx")


def test_a_studys_own_export_is_never_doubted(rated):
    rows = (
        f"L{i},1,p,1,test,true,clip,{label}" for i, label in enumerate(["None", "e", "E", "99"])
    )
    header = "listener,list,part,position,role,analyzed,stimulus,answer"
    report = rated(" / ".join([header, *rows]), "classification")
    assert shares(report) == {"None": 25, "e": 25, "E": 25, "99": 25}
    assert "as an export from Earmark" in told(report)


def test_a_table_of_winners_and_losers_is_not_a_leaning_to_one_side(rated):
    rows = [f"l{i % 5},{'old,new' if i < 5 else 'new,old'},first" for i in range(20)]
    run = partial(rated, " / ".join(["listener,first,second,answer", *rows]), "preference")
    assert [*map(winner, readings(run, "first clip always won"))] == ["new won 75.0%"]


def test_a_code_does_not_make_coded_choices_look_like_grades(rated):
    with pytest.raises(InputError, match=r"'-1' is rare.* --missing -1"):
        rated(preferences(*"12" * 6, -1), "preference")
    assert winner(rated(preferences(-1, 1, 0, 0), "preference")).endswith("−0.50")


def test_grades_whose_words_favor_the_first_clip_are_turned(rated):
    run = partial(rated, preferences("A much better (+2)", "B better (-1)"), "preference")
    turned, kept = (one.tables["comparisons"].iloc[0] for one in readings(run, "favors the first"))
    assert (turned["first"], kept["first"], turned["difference"]) == ("new", "old", 1.5)


def test_a_transcript_that_r_wrote_as_na_has_three_readings(rated):
    text = "listener,system,truth,answer / l,a,one two,one two / m,a,one two,NA / n,a,one two,n/a"
    reports = readings(partial(rated, text, "transcription"), "could have been typed")
    assert [counts(report) for report in reports] == [{"a": 1}, {"a": 2}, {"a": 2}]


def test_a_truth_in_other_words_is_recoded(rated):
    run = partial(rated, "score,truth / 2,real / 3,real / 0,spoof / 1,spoof", "detection")
    rates = [one.tables["error_rates"]["eer"].item() for one in readings(run, "'real' is not one")]
    assert rates == [0, 100]
    text = "listener,first,second,answer,truth / l,p,q,same,NA / l,p,p,same,same"
    assert "It used 2 rows" in told(rated(text, "same-different"))


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("listener,system,answer,phase / l,a,2,Practice / l,a,4,main", "practice trial"),
        ("listener,system,answer,is_practice / l,a,2,1 / l,a,4,0", "practice trial"),
        ("listener,system,answer / NA,a,2 / l,a,4", "names that are missing"),
    ],
)
def test_rows_that_may_not_count_are_asked_about(rated, text, match):
    assert [*map(means, readings(partial(rated, text), match))] == [{"a": 4}, {"a": 3}]


def test_a_logs_events_are_not_pooled_unasked(rated):
    run = partial(rated, "listener,system,answer,event / l,a,2,play / l,a,4,response")
    assert [means(one)["a"] for one in readings(run, "'event' has several values")] == [2, 4, 3]


def on_a_scale(low, high, levels):
    """Simulated listeners, who rate eight sentences of a system at each level."""
    rows = pd.MultiIndex.from_product(
        [range(20), range(len(levels)), range(8)], names=["listener", "system", "sentence"]
    ).to_frame(index=False)
    heard = np.random.default_rng(0).normal(np.array(levels)[rows.system], 0.9)
    return rows.assign(answer=heard.round().clip(low, high))


@pytest.mark.parametrize(
    ("high", "code", "where"),
    [
        *((5, code, "index % 40 == 1") for code in (0, 6, 7)),
        *((7, code, "index % 40 == 1") for code in (0, 8)),
        (5, 0, "index == 3"),
        # A clip of the worst system did not play.
        (5, 0, "system == 0 and sentence == 0"),
    ],
)
def test_a_rare_point_outside_a_usual_scale_may_be_a_code(high, code, where):
    rows = on_a_scale(1, high, [1.8, 3, high - 0.8])
    rows.loc[coded := rows.query(where).index, "answer"] = code
    found = readings(partial(analyze, rows, "rating"), f"'{code}' is rare.* 1 to {high}")
    assert [sum(counts(one).values()) for one in found] == [480 - len(coded), 480]
    assert counts(analyze(rows, "rating", keep=code)) == counts(found[1])


@pytest.mark.parametrize(
    ("low", "high", "levels"),
    [
        (0, 5, [1.4, 3, 4]),
        (0, 5, [0.5, 0.5, 4]),
        (0, 10, [2.5, 6, 8]),
        (1, 6, [2, 3, 4.7]),
        (1, 7, [2, 4, 4.8]),
        (0, 4, [2, 2, 3]),
    ],
)
def test_a_point_that_the_ratings_lead_up_to_is_part_of_the_scale(low, high, levels):
    rows = on_a_scale(low, high, levels)
    assert {low, high} <= set(rows.answer)
    assert sum(counts(analyze(rows, "rating")).values()) == 480


def test_a_studys_own_ratings_are_never_doubted():
    rows = on_a_scale(1, 5, [2, 4]).assign(list=1, part="p", position=1, role="test", analyzed=True)
    rows.loc[3, "answer"] = 0
    assert counts(analyze(pd.concat([rows, rows.head(16)]), "rating")) == {"0": 168, "1": 168}


def test_a_spoilt_metric_costs_a_study_only_its_own_correlations():
    rows = on_a_scale(1, 5, [2, 3, 4]).assign(part="p", pesq="error")
    part = PartContext("p", "rating", options={"correlate": ["pesq", "late", "utmos"]})
    report = analyze_study(rows.assign(utmos=rows.system), StudyContext("T", [part]))
    assert set(report.tables["p/correlations"]["metric"]) == {"utmos"}
    assert "not correlated with pesq and late" in " ".join(report.parts["p"].whole.findings())


@pytest.mark.parametrize(
    ("column", "values", "code"),
    [("confidence", (1, 2, 3), 99), ("rt_ms", (400, 900, 4000), 9999), ("rt_ms", (400, 7, 9), -1)],
)
def test_a_code_in_another_column_is_refused(written, column, values, code):
    rows = (f"l{i},p,q,same,no,{value}" for i, value in enumerate([*values, code]))
    text = " / ".join([f"listener,first,second,answer,missed,{column}", *rows])
    load = partial(load_part, written(text), "same-different")
    unknown, kept = readings(lambda **o: load(None, o), f"column '{column}': '{code}' is set apart")
    assert unknown.whole.numbers(column).dropna().tolist() == [*values]
    assert kept.whole.numbers(column).tolist() == [*values, code]
