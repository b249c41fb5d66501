import csv
import json

import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

OWN = [("Status", "Response Type", "status"), ("ResponseId", "Response ID", "_recordId")]
LOOPS = [
    ("1_Q1", "1_Q1 - vits_s1.wav - How natural is it?", "1_QID4"),
    ("1_Q2_First Click", "1_Q2 - vits_s1.wav - Timing - First Click", "1_QID5_FIRST_CLICK"),
    ("2_Q1", "2_Q1 - real_s1.wav - How natural is it?", "2_QID4"),
]


@pytest.fixture
def exported(tmp_path):
    """`columns` are each question's header, text and id. A row begins with its status."""

    def export(columns, rows, *, ids=True, name="a.csv"):
        headers, texts, own_ids = zip(*OWN, *columns, strict=True)
        lines = [headers, texts, *[[json.dumps({"ImportId": one}) for one in own_ids]] * ids]
        lines += [[status, f"R_{name}{i}", *cells] for i, (status, *cells) in enumerate(rows)]
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(lines)
        return tmp_path / name

    return export


@pytest.mark.parametrize("ids", [True, False])
def test_further_headers_previews_and_spam_are_no_listeners(exported, ids):
    rows = [(0, "a", 4), ("IP Address", "a", 5), (1, "a", 1), ("Survey Test", "a", 1), (8, "a", 1)]
    path = exported([("system", "system", "system"), ("Q1", "How good?", "QID1")], rows, ids=ids)
    report = analyze(path, "rating")
    assert (means(report), counts(report)) == ({"a": 4.5}, {"a": 2})
    assert "2 rows from a preview or a test and 1 row that Qualtrics marked as spam" in told(report)


def test_only_previews_are_refused_until_they_are_asked_for(exported):
    path = exported([("system", "system", "system"), ("Q1", "Good?", "QID1")], [(1, "a", 3)])
    (report,) = readings(lambda **o: analyze(path, "rating", **o), "every response is a preview")
    assert means(report) == {"a": 3}


def test_the_legacy_format_has_its_names_in_the_second_row(rated):
    report = rated(
        "V1,V2,V7,system,Q1 / ResponseID,ResponseSet,Status,system,How good? / "
        "R_1,Default,0,a,4 / R_2,Default,1,a,1"
    )
    assert counts(report) == {"a": 1}


def test_loops_are_named_by_their_text_in_each_of_several_files(exported, tmp_path):
    exported(LOOPS, [(0, 2, 1.5, 5)])
    exported(LOOPS, [(0, 3, 9.1, 4), (0, 1, 3.3, "")], name="b.csv")
    with pytest.raises(InputError, match=r'--split "stimulus={system}_{sentence}.wav"'):
        analyze(tmp_path, "rating")
    report = analyze(tmp_path, "rating", split="stimulus={system}_{sentence}.wav")
    assert (means(report), counts(report)) == ({"vits": 2, "real": 4.5}, {"vits": 3, "real": 2})


def test_statements_within_loops_are_systems_or_questions(exported):
    columns = [
        (f"{i}_Q1_{k}", f"{clip} - Rate it - {statement}", f"{i}_QID1_{k}")
        for i, clip in enumerate(["s1", "s2"], 1)
        for k, statement in enumerate(["clear", "warm"], 1)
    ]
    path = exported(columns, [(0, 5, 1, 4, 2)])
    report = analyze(path, "rating", columns=["system=statement", "sentence=loop"])
    assert means(report) == {"clear": 4.5, "warm": 1.5}
    clear, warm, both = readings(
        lambda **o: analyze(path, "rating", columns="system=loop", **o), "different questions"
    )
    assert [means(one)["s1"] for one in (clear, warm, both)] == [5, 1, 3]


def test_several_questions_are_offered_one_by_one_and_together(exported):
    columns = [
        (f"Q{q}_{k}", f"Rate them - {system}", f"QID{q}_{k}")
        for q in (1, 2)
        for k, system in enumerate(["vits", "real"], 1)
    ]
    timing = ("Q3_Page Submit", "Timing - Page Submit", "QID3_PAGE_SUBMIT")
    path = exported([*columns, timing], [(0, 2, 5, 3, 4, 7)])
    with pytest.raises(InputError, match=r'answer=Q2\. .* --wide "Q{sentence}_{system}"'):
        analyze(path, "rating")
    second = analyze(path, "rating", columns=["answer=Q2", "system=statement"])
    assert means(second) == {"vits": 3, "real": 4}
    assert means(analyze(path, "rating", wide="Q{sentence}_{system}")) == {"1": 2.5, "2": 4.5}


def test_two_matrices_with_one_name_stay_two_questions(exported):
    columns = [(f"Q1_{k}", f"Rate - s{k}", f"QID{q}_{k}") for q in (1, 7) for k in (1, 2)]
    path = exported(columns, [(0, 1, 2, 4, 5)])
    with pytest.raises(InputError, match=r"those in Q1, Q1 \(QID7\)"):
        analyze(path, "rating")
    report = analyze(path, "rating", columns=["answer=Q1 (QID7)", "system=statement"])
    assert means(report) == {"s1": 4, "s2": 5}
