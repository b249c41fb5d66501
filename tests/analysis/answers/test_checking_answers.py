import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.needs import reference_data
from tests.support.reading import means

HEADER = "listener,system,answer"


def test_names_stay_as_typed(rated):
    report = rated("Listener , SYSTEM,answer / 007,NA,1 / 7,NA,2 / 7,1.10,5 / 7,1.1,4")
    assert means(report) == {"NA": 1.5, "1.10": 5, "1.1": 4}
    assert report.tables["listeners"]["listener"].tolist() == ["007", "7"]


def test_both_spellings_of_an_accent_are_one_name(rated):
    assert means(rated(f"{HEADER} / a,e\u0301,1 / a,\u00e9,2")) == {"é": 1.5}


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("listener;system;answer / a;x;3,5 / b;x;−1", 1.25),
        ("listener;system;answer / a;x;3,125", 3.125),
        (f'{HEADER} / a,x,"3,125" / b,x,"0,875"', 2),
        (f"{HEADER} / a,x,3.125 / b,x,+1e0", 2.0625),
    ],
)
def test_numbers_are_read_as_people_type_them(rated, text, mean):
    assert means(rated(text)) == {"x": mean}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Title /  / {HEADER} / a,x,1 / a,x,good", "row 5, column 'answer': 'good' is not a num"),
        (f"{HEADER} / a,x,-inf / a,x,inf", "row 2, .* The same goes for 1 more row"),
        (f"{HEADER} / a,x,1e999", "not a number"),
        (f"{HEADER} / a,x,1 / a,,2", "row 3, column 'system': the cell is empty"),
        (f'{HEADER} / a,x,"1,234"', "decimal or thousands"),
        ("listener;system;answer / a;x;1,5 / a;x;1.234", "row 3, .* decimal or thousands"),
        ("listener,voice,answer / a,x,1", "--column system=HEADER"),
        (HEADER, "no rows"),
        (f"{HEADER},analyzed / a,x,1,maybe", "'maybe' is not one of"),
        (f"{HEADER},part / a,x,1,one / a,x,1,two", "several parts: one, two"),
        (f"{HEADER},group / a,x,1,one / b,x,1,", "row 3, column 'group'"),
    ],
)
def test_what_is_invalid_or_ambiguous_is_refused_by_place(rated, text, message):
    with pytest.raises(InputError, match=message):
        rated(text)


def test_a_chosen_column_takes_the_role_and_keeps_its_header_in_messages(rated):
    assert means(rated(f"{HEADER},Vocoder / a,x,1,v", columns={"system": "vocoder"})) == {"v": 1}
    assert means(rated("listener,group,answer / a,x,1", columns={"system": "group"})) == {"x": 1}
    with pytest.raises(InputError, match="column 'Score'"):
        rated("listener,system,Score / a,x,bad", columns={"answer": "score"})
    with pytest.raises(InputError, match="Did you mean 'system'"):
        rated(f"{HEADER} / a,x,1", columns={"sytem": "system"})


def test_only_analyzed_test_trials_count_and_the_methods_account_for_the_rest(rated):
    report = rated(
        f"{HEADER},role,analyzed / a,x,1,test,TRUE / a,,5,check,true / b,x,5,,false / c,x,5,,true",
        exclude="c",
    )
    assert means(report) == {"x": 1}
    assert report.tables["listeners"]["excluded"].tolist() == [False, True, True]
    methods = report.document().methods[0]
    assert (
        "Of 3 listeners who answered, 1 was excluded by the experimenter (by the option exclude); "
        "1 was marked as not analyzed; and 1 was analyzed. That leaves out 2 answers."
    ) in methods
    assert "do not include 1 check answer" in methods


def test_a_role_column_that_means_something_else_drops_nothing(rated):
    assert means(rated(f"{HEADER},role / a,x,1,teacher / b,x,3,student")) == {"x": 2}


def test_rounds_and_groups_are_kept_apart_unless_groups_are_pooled(rated):
    text = f"{HEADER},round,group / a,x,1,10,f / b,x,2,2,f / b,x,4,2,m"
    rows = rated(text).tables["scores"][["round", "group", "mean"]]
    assert rows.to_numpy().tolist() == [["2", "f", 2], ["2", "m", 4], ["10", "f", 1]]
    assert rated(text, pool_groups=True).tables["scores"]["mean"].tolist() == [3, 1]


def test_a_data_frame_is_read_like_a_file_and_left_unchanged():
    frame = pd.DataFrame(
        {"listener": [1.0, 2.0], "system": pd.Categorical([7, 7]), "answer": [1, 2]}
    )
    frame.index = [5, 5]
    before = frame.copy()
    report = analyze(frame, paradigm="rating")
    assert means(report) == {"7": 1.5}
    assert report.tables["listeners"]["listener"].tolist() == ["1", "2"]
    pd.testing.assert_frame_equal(frame, before)


def test_webmushra_results_are_read_whole():
    columns = {"listener": "session_uuid", "system": "rating_stimulus", "answer": "rating_score"}
    path = reference_data() / "answers/webmushra-results.csv"
    tables = analyze(path, "rating", columns=columns).tables
    assert (tables["scores"]["n"].sum(), len(tables["listeners"])) == (408, 17)


@pytest.mark.parametrize("paradigm", ["ratting", "base", "../x"])
def test_an_unknown_paradigm_is_refused(paradigm):
    with pytest.raises(InputError, match="No analysis for the paradigm"):
        analyze(pd.DataFrame(), paradigm)
