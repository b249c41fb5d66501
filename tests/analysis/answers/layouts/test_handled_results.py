"""Results that were trimmed, sorted or marked by hand, or that hold a tool's own codes."""

import pytest

from earmark_analysis import analyze
from tests.support.reading import counts, means, readings, told

SPLIT = {"stimulus": "{system}_{sentence}.wav"}


@pytest.fixture
def saved(tmp_path):
    def save(*lines, name="a.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return save


def test_qualtrics_matrices_in_different_orders_are_matched_by_text(saved):
    path = saved(
        "ResponseId,Q1_1,Q1_2,Q2_1,Q2_2",
        "Response ID,Rate - vits,Rate - real,Rate - real,Rate - vits",
        "R_1,1,5,4,2",
        "R_2,2,4,5,1",
    )
    report = analyze(path, "rating", wide="Q{sentence}_{system}")
    assert means(report) == {"1": 1.5, "2": 4.5}
    assert "1 is “vits”, 2 is “real”" in told(report)


def test_a_qualtrics_preview_is_left_out_of_a_trimmed_export(saved):
    path = saved("Status,ResponseId,a_s1,b_s1", "Survey Preview,R_1,1,1", "IP Address,R_2,3,4")
    assert means(analyze(path, "rating", wide="{system}_{sentence}")) == {"a": 3, "b": 4}


def test_mturk_work_that_is_marked_for_rejection_is_left_out(saved):
    path = saved(
        "WorkerId,AssignmentStatus,Input.system,Answer.mos,Reject",
        "A,Submitted,a,1,Too fast",
        "B,Submitted,a,4,NA",
        "C,Submitted,a,5,",
    )
    assert means(analyze(path, "rating")) == {"a": 4.5}
    assert counts(analyze(path, "rating", only="AssignmentStatus=*")) == {"a": 3}


@pytest.mark.parametrize("start", ["", "*-"])
def test_label_studios_upload_code_is_no_part_of_a_system(saved, start):
    path = saved(
        "annotation_id,annotator,audio,mos",
        "1,1,/data/upload/7/1a2b3c4d-vits_s1.wav,2",
        "2,1,/data/upload/7/9f8e7d6c-vits_s2.wav,3",
    )
    report = analyze(path, "rating", split={"audio": start + SPLIT["stimulus"]})
    assert means(report) == {"vits": 2.5}


def test_praats_goodness_of_0_is_no_answer(saved):
    path = saved("subject,stimulus,response,goodness", "x,a_1.wav,i,4", "x,a_2.wav,i,0")
    assert means(analyze(path, "rating", split=SPLIT, columns={"answer": "goodness"})) == {"a": 4}


def test_psychopy_files_of_one_name_may_be_several_listeners(saved, tmp_path):
    for day, key in enumerate(["num_4", "3"]):
        lines = "system,trials.thisN,key.keys,participant,date", f"a,0,{key},001,day{day}"
        saved(*lines, name=f"{day}.csv")
    several, one = readings(lambda **o: analyze(tmp_path, "rating", **o), "participant '001'")
    assert means(several) == {"a": 3.5}
    assert "from 2 listeners" in told(several)
    assert "from 1 listener" in told(one)


def test_a_trimmed_gorilla_log_still_has_its_clips(saved):
    path = saved("Participant Private ID,Response,audio", "1,2,a_1.wav", "1,3,a_2.wav")
    assert means(analyze(path, "rating", split=SPLIT)) == {"a": 2.5}


@pytest.mark.parametrize("column", [1, 2, 3])
def test_sorted_webmushra_rows_are_not_taken_for_many_sessions(saved, column):
    rows = [
        (name, page, system, str(20 + 30 * i + 7 * j + k))
        for k, name in enumerate("xyz")
        for j, page in enumerate(["p1", "p2"])
        for i, system in enumerate("ab")
    ]
    rows.sort(key=lambda row: row[column])
    path = saved("name,trial_id,rating_stimulus,rating_score", *map(",".join, rows))
    (report,) = readings(lambda **o: analyze(path, **o), "seem to have been sorted")
    assert "from 3 listeners" in told(report)


def test_a_webmushra_training_page_is_pointed_out(saved):
    path = saved("session_uuid,trial_id,rating_stimulus,rating_score", "x,training,a,9", "x,p,a,50")
    assert "--without trial_id=training" in told(analyze(path))
    assert "--without" not in told(analyze(path, without="trial_id=training"))


def test_webmushra_files_with_pages_of_their_own_do_not_seem_sorted(saved, tmp_path):
    header = "session_test_id,trial_id,rating_stimulus,rating_score"
    for page in ("p1", "p2"):
        saved(header, f"t,{page},a,20", f"t,{page},b,70", name=f"{page}.csv")
    assert "from 2 listeners" in told(analyze(tmp_path))


def test_a_short_webmushra_scale_is_told_despite_decimal_commas(saved):
    header = "session_uuid;trial_id;rating_stimulus;rating_score"
    assert means(analyze(saved(header, "x;p;reference;4,5"))) == {"reference": 4.5}


def test_the_report_says_which_statement_a_qualtrics_systems_number_is(saved):
    path = saved("ResponseId,Q1_4,Q1_7", "Response ID,Rate - vits,Rate - real", "R_1,1,5")
    report = analyze(path, "rating", wide="Q{sentence}_{system}")
    assert means(report) == {"4": 1, "7": 5}
    assert "4 is “vits”, 7 is “real”" in told(report)
