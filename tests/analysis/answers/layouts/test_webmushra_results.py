import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

RATINGS = "trial_id,rating_stimulus,rating_score,rating_time"


def listeners(report):
    return list(report.tables["listeners"]["listener"])


def test_a_mushra_file_needs_no_options_and_named_columns_still_win(rated):
    text = (
        f"session_test_id,email,session_uuid,{RATINGS} / d,x,u1,t1,reference,100,9 / "
        "d,x,u1,t1,codec,60,9 / d,x,u2,t1,reference,96,8 / d,x,u2,t1,codec,70,8"
    )
    report = rated(text, None)
    assert means(report) == {"reference": 98, "codec": 65}
    assert "hidden_reference" in report.tables
    assert listeners(report) == ["u1", "u2"]
    assert listeners(rated(text, "mushra", columns={"listener": "email"})) == ["x"]


def test_sessions_are_told_by_a_repeated_page_or_by_the_questionnaire(rated):
    report = rated(
        f"session_test_id,age,{RATINGS} / d,30,t1,a,60,1 / d,30,t2,a,70,2 / "
        "d,30,t2,a,50,3 / d,30,t1,a,40,4 / d,41,t3,a,80,5",
        None,
    )
    assert report.tables["listeners"]["listener"].tolist() == [f"session {n}" for n in (1, 2, 3)]
    assert "3 sessions" in told(report)


def test_sessions_that_cannot_be_told_apart_are_refused(rated):
    text = f"session_test_id,name,{RATINGS} / d,x,t1,a,60,1 / d,x,t2,a,70,2 / d,x,t1,a,50,3"
    (named,) = readings(lambda **o: rated(text, None, **o), "row 4.*where a session begins")
    assert listeners(named) == ["x"]


@pytest.mark.parametrize("session", ["session_uuid", "name"])
def test_a_session_that_was_sent_twice_counts_once(rated, session):
    once = "d,u1,t1,a,60,911 / d,u1,t2,a,70,822"
    other = "d,u2,t1,a,60,911 / d,u2,t2,a,10,733"
    report = rated(f"session_test_id,{session},{RATINGS} / {once} / {once} / {other}", None)
    assert (means(report), counts(report)) == ({"a": 50}, {"a": 4})
    assert "2 rows submitted twice" in told(report)


def test_two_tests_are_not_pooled_unasked(rated):
    text = f"session_test_id,session_uuid,{RATINGS} / one,u1,t1,a,60,1 / two,u2,t1,a,80,2"
    found = readings(lambda **o: rated(text, None, **o), "session_test_id")
    assert [means(report)["a"] for report in found] == [60, 80, 70]


def test_paired_comparison_is_abx_without_its_undecided_answers(rated):
    answers = ["correct", "correct", "undecided", "incorrect", "correct", "unknown"]
    rows = " / ".join(f"d,t{i},reference,C1,{answer}" for i, answer in enumerate(answers))
    header = "session_test_id,trial_id,choice_reference,choice_non_reference,choice_answer"
    report = rated(f"{header} / {rows}", None)
    assert report.tables["discrimination"].set_index("condition")["percent_correct"]["C1"] == 75
    assert "1 row answered as undecided" in told(report)


def test_bs1116_gives_difference_grades(rated):
    report = rated(
        "session_test_id,trial_id,rating_reference,rating_non_reference,rating_reference_score,"
        "rating_non_reference_score / d,t1,reference,C1,5,3.2 / d,t1,reference,C1,4.6,5",
        None,
    )
    assert means(report) == {"C1": pytest.approx(-0.7)}


def test_likert_pages_keep_their_scales_apart(rated):
    one = "session_test_id,trial_id,stimuli_rating,stimuli / d,t1, 4 ,C1 / d,t1, 2 ,C1"
    assert means(rated(one, None)) == {"C1": 3}
    two = "session_test_id,trial_id,stimuli_rating1,stimuli_rating2,stimuli / d,t,4,1,C / d,t,5,2,C"
    assert rated(two, None).tables["scores"]["mean"].tolist() == [4.5, 1.5]
    assert means(rated(two, None, columns={"answer": "stimuli_rating2"})) == {"C": 1.5}


def test_spatial_pages_and_a_mixture_of_pages_are_named(rated, written):
    with pytest.raises(InputError, match="not its spatial ones"):
        rated("session_test_id,trial_id,name,stimulus,position_x / d,t1,n,s,3", None)
    written(f"session_test_id,{RATINGS} / d,t1,a,60,1", "test/mushra.csv")
    path = written("session_test_id,trial_id,stimuli_rating,stimuli / d,t2,4,a", "test/lss.csv")
    with pytest.raises(InputError, match="several types of webMUSHRA page"):
        analyze(path.parent)


def test_a_column_that_the_layout_needs_cannot_be_ignored(rated):
    text = "session_uuid,choice_non_reference,choice_answer / u1,C1,correct"
    with pytest.raises(InputError, match="--layout plain"):
        rated(text, None, ignore="choice_answer")
