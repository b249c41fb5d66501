import json

import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

SPLIT = "stimulus={system}/{sentence}.wav"


def test_rejected_work_is_left_out_unless_it_is_asked_for(rated):
    text = (
        "listener,system,answer,AssignmentStatus / 1,a,4,Approved / "
        "2,a,5,Submitted / 3,a,3,Rejected"
    )
    assert means(rated(text)) == {"a": 4.5}
    assert "1 row of rejected work" in told(rated(text))
    assert means(rated(text, only="AssignmentStatus=*")) == {"a": 4}


def test_an_assignment_in_two_downloads_counts_as_it_was_reviewed(written):
    header = "AssignmentId,WorkerId,AssignmentStatus,Input.system,Answer.q"
    written(f"{header} / 1,W1,Submitted,a,4 / 2,W2,Submitted,a,1", "batch/a.csv")
    path = written(
        f"{header} / 1,W1,Approved,a,4 / 2,W2,Rejected,a,1 / 3,W3,Submitted,a,5", "batch/b.csv"
    )
    report = analyze(path.parent, "rating")
    assert (means(report), counts(report)) == ({"a": 4.5}, {"a": 2})


def test_answers_are_paired_with_inputs_by_number_and_not_by_place(rated):
    text = (
        "WorkerId,Input.url2,Input.url10,Answer.comments,Answer.q10,Answer.q2 / "
        "W1,x/a/s1.wav,x/b/s1.wav,fun,2,4 / W2,x/b/s2.wav,x/a/s2.wav,,5,1"
    )
    assert means(rated(text, split="url=*/{system}/{sentence}.wav")) == {"a": 4.5, "b": 1.5}
    with pytest.raises(InputError, match=f'--split "{SPLIT}"'):
        rated(text)


def test_clips_that_the_page_shuffled_are_taken_from_the_answers(rated):
    report = rated(
        "WorkerId,Input.Q1,Input.Q2,Answer.Q1_URL,Answer.Q2_URL,Answer.q1,Answer.q2 / "
        "W1,a/s.wav,b/s.wav,b/s.wav,a/s.wav,1,5 / W2,a/s.wav,b/s.wav,a/s.wav,b/s.wav,4,2",
        split=SPLIT,
    )
    assert means(report) == {"a": 4.5, "b": 1.5}


def test_numbers_that_do_not_match_are_not_paired(rated):
    text = "WorkerId,Input.url0,Input.url1,Answer.q1,Answer.q2 / W1,a/s.wav,b/s.wav,5,1"
    with pytest.raises(InputError, match=r"could be those in Answer\.q1, Answer\.q2"):
        rated(text, split=SPLIT)


def test_several_questions_about_one_clip_are_offered(rated):
    text = "WorkerId,Input.system,Answer.q1,Answer.q2 / W1,a,5,1 / W2,a,4,2"
    found = readings(lambda **o: rated(text, **o), "could be those in")
    assert [means(report) for report in found] == [{"a": 4.5}, {"a": 1.5}]


def test_a_crowd_form_is_read_as_json_or_as_a_column_for_each_button(rated):
    def buttons(pressed):
        return {str(n): n == pressed for n in (1, 4, 5)}

    forms = [[{"q1": buttons(a), "q2": buttons(b)}] for a, b in [(4, 1), (5, None)]]
    frame = pd.DataFrame({"WorkerId": ["W1", "W2"], "Input.system1": "a", "Input.system2": "b"})
    packed = frame.assign(**{"Answer.taskAnswers": list(map(json.dumps, forms))})
    flat = frame.join(pd.json_normalize([form for (form,) in forms]).add_prefix("Answer."))
    for table in (packed, flat):
        report = analyze(table, "rating")
        assert (means(report), counts(report)) == ({"a": 4.5, "b": 1}, {"a": 2, "b": 1})
    with pytest.raises(InputError, match=r"row 2.*not the JSON of a crowd-form"):
        rated("WorkerId,Answer.taskAnswers / W1,[{")


def test_the_words_of_the_naturalness_template_are_ratings(rated):
    labels = ["Good - Mostly natural speech", "Bad - Completely unnatural speech", "Poor - Mostly"]
    rows = " / ".join(f"W{i},https://x.org/a/s.wav,{label}" for i, label in enumerate(labels))
    report = rated(f"WorkerId,Input.audio_url,Answer.naturalness.label / {rows}", split=SPLIT)
    assert means(report) == {"a": pytest.approx(7 / 3)}
