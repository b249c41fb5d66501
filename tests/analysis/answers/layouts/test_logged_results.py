"""Gorilla and PsychoPy, which log more than the answers, and Praat."""

import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

GORILLA = (
    "Event Index,Participant Private ID,Participant Status,Trial Number,Zone Name,Zone Type,"
    "Response,display,ANSWER,clip"
)
SPLIT = "stimulus={system}_{sentence}.wav"


def test_gorilla_gives_responses_and_not_events_or_the_right_answer(rated):
    report = rated(
        f"{GORILLA} / 1,7,complete,1,Z1,content_audio,AUDIO STARTED,test,1,a_s1.wav / "
        "2,7,complete,1,Z2,response_slider,2,test,1,a_s1.wav / "
        "3,7,complete,1,Z2,response_slider_endValue,4,test,1,a_s1.wav / "
        "4,7,complete,2,Z2,response_slider_endValue,3,test,1,b_s1.wav / "
        "1,8,rejected,1,Z2,response_slider_endValue,1,test,1,a_s1.wav / END OF FILE",
        split=SPLIT,
    )
    assert means(report) == {"a": 4, "b": 3}
    assert "1 row of rejected participants and 2 rows of events" in told(report)


@pytest.mark.parametrize(
    ("second", "column"),
    [
        ("2,Z1,response_button_text,1,practice", "display"),
        ("1,Z2,response_button_text,1,test", "Zone Name"),
    ],
)
def test_gorilla_does_not_pool_displays_or_a_trials_zones(rated, second, column):
    text = (
        f"{GORILLA} / 1,7,complete,1,Z1,response_button_text,5,test,,a_s1.wav / "
        f"2,7,complete,{second},,a_s1.wav"
    )
    found = readings(lambda **o: rated(text, split=SPLIT, **o), column)
    assert [means(report)["a"] for report in found] == [5, 1, 3]


def test_gorillas_second_task_builder_has_roles_in_its_spreadsheet(rated):
    report = rated(
        "Participant Private ID,Trial Number,Response Type,Response,Object Name,Spreadsheet: system"
        " / 7,,info,BEGIN,, / 7,1,action,3,Four,a / 7,1,response,4,Four,a / 7,2,response,5,Five,a"
    )
    assert means(report) == {"a": 4.5}


def test_one_download_from_gorilla_may_join_both_task_builders(rated):
    text = (
        "Participant Private ID,Trial Number,Zone Type,Response Type,Response,system / "
        "7,1,response_button_text,,5,a / 8,1,,timedOut,,a / 8,2,,response,3,a"
    )
    found = readings(lambda **o: rated(text, **o), "'Zone Type' has several values")
    assert [means(report)["a"] for report in found] == [5, 3, 4]


def test_gorillas_short_form_is_a_wide_table(rated):
    report = rated(
        "Participant Private ID,Tree Node Key,Participant Status,a object-1 Value,b object-2 Value"
        " / 7,q,complete,4,2 / 8,q,rejected,1,1 / END OF FILE",
        wide="{system} object-* Value",
    )
    assert means(report) == {"a": 4, "b": 2}


def test_a_clips_link_may_have_a_query(rated):
    rows = (f"{i},7,,{i},Z,response_button_text,4,t,,https://x.org/a_{i}.wav?k=1" for i in (1, 2))
    assert counts(rated(" / ".join([GORILLA, *rows]), split=SPLIT)) == {"a": 2}


PSYCHOPY = (
    "sound,intro.keys,key.keys,trials.key.keys,practice.thisN,trials.thisN,participant,expName,"
)


def test_psychopy_finds_the_component_that_answers_the_trials(written):
    for who, (a, b) in {"p1": ("4", "None"), "p2": ("['5']", "2")}.items():
        path = written(
            f"{PSYCHOPY} / ,space,,,,,{who},e, / a_s1.wav,,{a},{a},,0,{who},e, / "
            f"b_s1.wav,,{b},{b},,1,{who},e,",
            f"data/{who}_e.csv",
        )
    report = analyze(path.parent, "rating", split=SPLIT)
    assert (means(report), counts(report)) == ({"a": 4.5, "b": 2}, {"a": 2, "b": 1})
    assert "2 rows of other routines and 1 row with no answer" in told(report)


def test_psychopy_does_not_pool_practice_or_guess_at_a_column_named_answer(rated):
    text = f"{PSYCHOPY} / a_s1.wav,,1,,0,,,e, / a_s1.wav,,5,,,0,,e,"
    found = readings(lambda **o: rated(text, split=SPLIT, **o), "practice, trials")
    assert [means(report)["a"] for report in found] == [1, 5, 3]
    text = "system,answer,slider.response,trials.thisN,participant / a,1,4,0,p / a,2,5,1,p"
    found = readings(lambda **o: rated(text, **o), "slider.response, answer")
    assert [means(report)["a"] for report in found] == [4.5, 1.5]


LONG = """File type = "ooTextFile"
Object class = "ResultsMFC 2"

numberOfTrials = 2
result []:
    result [1]:
        stimulus = "say ""heed"" 2"
        response = "iː"
        goodness = 4
        reactionTime = 0.61
    result [2]:
        stimulus = "hid"
        response = ""
        goodness = 0
        reactionTime = 0
"""


def test_praats_results_are_read_in_their_long_and_short_forms(tmp_path):
    (tmp_path / "anna.ResultsMFC").write_text(LONG, "utf-16")
    short = '"ooTextFile"\n"ResultsMFC 2"\n2 ! 3 were planned\n"hid" "?" 1 0.5\n"hid" "iː" 2 1e-1\n'
    (tmp_path / "ben.ResultsMFC").write_text(short, "utf-8")
    report = analyze(tmp_path)
    shares = report.tables["shares"].query("attribute == 'overall'")
    assert shares.set_index("label")["n"].to_dict() == {"iː": 2, "?": 1}
    assert list(report.tables["listeners"]["listener"]) == ["anna", "ben"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG.replace("= 2\n", "= 3\n"), "the 3 trials"),
        (LONG.replace("ResultsMFC", "Table"), "Collect to Table"),
    ],
)
def test_other_praat_files_are_named(rated, text, cause):
    with pytest.raises(InputError, match=cause):
        rated(text, None)


def test_praats_table_tells_the_paradigm_only_where_it_can(rated):
    pairs = "subject\tstimulus\tresponse / x\tp,q\tsame / x\tp,r\tdifferent / y\tp,q\t?"
    report = rated(pairs, None)
    assert "columns first and second filled" in told(report)
    assert "used 2 rows, and left out 1 row with no answer" in told(report)
    numbers = "subject,stimulus,response / x,a_s1,4 / x,b_s1,2"
    with pytest.raises(InputError, match="--paradigm"):
        rated(numbers, None)
    assert means(rated(numbers, split="stimulus={system}_{sentence}")) == {"a": 4, "b": 2}
