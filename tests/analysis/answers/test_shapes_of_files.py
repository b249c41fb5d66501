"""Files of other shapes give the result of the plain one."""

import re
from functools import partial

import pandas as pd
import pytest

from earmark_analysis import analyze, compare, plan_power
from earmark_analysis.errors import InputError
from tests.support.reading import counts, means, readings, told

HEADER = "listener,system,sentence,answer"
ANN, BEN = "ann,a,s1,4 / ann,b,s1,2", "ben,a,s1,5 / ben,b,s1,1"
USUAL = {"a": 4.5, "b": 1.5}
WIDE = "{system}_{sentence}"


def test_several_files_and_their_folder_are_one_table(written, tmp_path):
    files = [
        written(f"{HEADER} / {ANN}", "in/1.csv"),
        written("Answer;System;Listener;Sentence / 5;a;ben;s1 / 1;b;ben;s1", "in/2.csv"),
        written(HEADER, "in/3.csv"),
    ]
    written("not a table", "in/notes.docx")
    for given in (files, tmp_path / "in", [*files, tmp_path / "in"]):
        report = analyze(given, "rating")
        assert (means(report), counts(report)) == (USUAL, {"a": 2, "b": 2})
    assert "4 rows of 3 tables" in told(report)
    assert "no rows in 3.csv" in told(report)


def test_a_fault_in_one_of_several_files_is_placed_in_it(written):
    first = written(f"{HEADER} / {ANN}", "1.csv")
    with pytest.raises(InputError, match=r"2\.csv, row 3, column 'answer': 'x'"):
        analyze([first, written(f"{HEADER} / ben,a,s1,5 / ben,b,s1,x", "2.csv")], "rating")
    with pytest.raises(InputError, match=r"2\.csv: no column is named 'answer'"):
        analyze([first, written(f"listener,system,sentence,score / {BEN}", "2.csv")], "rating")


@pytest.mark.parametrize("names", [("ann.csv", "ben.csv"), ("ann/r.csv", "ben/r.csv")])
def test_a_file_without_a_listener_column_is_one_listeners(written, tmp_path, names):
    for name, rows in zip(names, ("a,4 / b,2", "a,5 / b,1"), strict=True):
        written(f"system,answer / {rows}", name)
    report = analyze(tmp_path, "rating")
    assert means(report) == USUAL
    assert report.tables["listeners"]["listener"].tolist() == [name[:-4] for name in names]


def test_a_file_is_not_taken_for_a_listener_where_it_may_hold_several(written, rated):
    files = [written(f"worker,system,answer / {n}1,a,4 / {n}2,a,2", f"{n}.csv") for n in "pq"]
    by_worker, by_file = readings(partial(analyze, files, "rating"), "'worker' varies")
    assert (len(by_worker.tables["listeners"]), len(by_file.tables["listeners"])) == (4, 2)
    with pytest.raises(InputError, match="no column for listener"):
        rated("system,answer / a,4 / b,2 / a,5 / b,1")
    assert len(rated("system,answer / a,4 / b,2").tables["listeners"]) == 1


@pytest.mark.parametrize(
    "second",
    [
        f"{HEADER} / {BEN}",
        f"\ufeff{HEADER} / {BEN}",
        "answer,sentence,system,listener / 5,s1,a,ben / 1,s1,b,ben",
    ],
)
def test_files_may_be_joined_with_their_headers(rated, second):
    report = rated(f"{HEADER} / {ANN} / {second}")
    assert means(report) == USUAL
    assert "1 row repeating the header" in told(report)


def test_a_repeated_header_matters_only_where_it_is_used(rated):
    assert means(rated("listener,system,answer,x,X / ann,a,4,1,2")) == {"a": 4}
    with pytest.raises(InputError, match="two columns are named 'answer'"):
        rated("listener,system,answer,Answer / ann,a,4,1")
    with pytest.raises(InputError, match="two columns are named 'a_s1'"):
        rated("listener,a_s1,a_s1,b_s1 / ann,4,5,2", wide=WIDE)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("listener,a_s1,b_s1 / ann,4,2 / ben,5,1", {"wide": WIDE}),
        ("a_s1,b_s1,a_s2 / 4,2, / 5,1,", {"wide": WIDE}),
        ("listener,a_s1,b_s1,a_mean / ann,4,2,3 / ben,5,1,3 / Mean,4.5,1.5,3", {"wide": WIDE}),
        ("listener,listener_age,a_s1,b_s1 / ann,30,4,2 / ben,40,5,1", {"wide": WIDE}),
        ("system,rater1,rater2 / a,4,5 / b,2,1", {"wide": "rater{listener}"}),
        (
            "clip,ann,ben,Mean / a_s1,4,5,4.5 / b_s1,2,1,1.5",
            {"wide": "{listener}", "split": {"clip": WIDE}},
        ),
    ],
)
def test_wide_tables(rated, text, options):
    report = rated(text, **options)
    assert (means(report), len(report.tables["listeners"])) == (USUAL, 2)


def test_a_column_that_fits_the_pattern_by_chance_is_not_a_system(rated):
    run = partial(rated, "listener,age_years,a_s1,b_s1 / ann,3,4,2 / ben,3,5,1", wide=WIDE)
    assert [*map(means, readings(run, "'age_years' fits"))] == [USUAL, USUAL | {"age": 3}]


def test_a_listener_with_several_rows_of_a_wide_table_is_not_several(rated):
    run = partial(rated, "worker,a_s1,b_s1 / w,4,2 / w,5,1", wide=WIDE)
    assert [len(one.tables["listeners"]) for one in readings(run, "'worker'")] == [1, 2]


def test_a_fault_in_a_wide_table_is_placed_in_its_cell(rated):
    with pytest.raises(InputError, match="row 3, column 'b_s1': 'x'"):
        rated("listener,a_s1,b_s1 / ann,4,2 / ben,5,x", wide=WIDE)
    with pytest.raises(InputError, match="the header is missing"):
        rated("4,3,4 / 5,4,4", wide="{listener}")


def test_attributes_come_out_of_paths_and_links(rated):
    text = (
        "listener,url,answer / ann,https://x.org/y/a/s1.wav?k=1/2,4 / ann,C:\\y\\b\\s1.WAV,2 / "
        "ben,a/s1.wav,5 / ben,y/b/s1.wav,1 / ben,training.wav,3"
    )
    run = partial(rated, text, split="url=*/{system}/{sentence}.wav")
    assert [*map(means, readings(run, "row 6, column 'url': 'training.wav' does not fit"))] == [
        USUAL
    ]


def test_a_table_of_clips_adds_attributes_and_metrics(rated, written):
    clips = written("File,system,utmos / y/1.wav,a,4 / y/2.wav,b,2 / y/3.wav,c,3.5", "clips.csv")
    text = "listener,stimulus,answer / ann,1.wav,4 / ann,x/y/2.wav,2 / ben,y/3.wav,3.5"
    report = rated(text, stimuli=clips, correlate="utmos")
    assert means(report) == {"a": 4, "b": 2, "c": 3.5}
    assert report.tables["correlations"]["pearson_r"].dropna().round(6).unique().tolist() == [1]
    with pytest.raises(InputError, match="'z' is 'a' in clips"):
        rated("listener,stimulus,system,answer / ann,1.wav,z,4", stimuli=clips)


def test_a_bare_name_does_not_stand_for_the_clips_of_several_folders(rated, written):
    clips = written("file,utmos / s1.wav,4", "clips.csv")
    with pytest.raises(InputError, match="no file in it is a stimulus"):
        rated("listener,system,stimulus,answer / l,a,a/s1.wav,4 / l,b,b/s1.wav,2", stimuli=clips)


LOG = (
    "listener,system,answer,Zone Type / ann,,, / ann,a,STARTED,audio / ann,a,4,button / "
    "ann,b,2,button / ben,a,5,button / ben,b,1,button / END OF FILE"
)


@pytest.mark.parametrize(
    "options",
    [
        {"only": "zone type=Button"},
        {"only": {"Zone Type": ["but*"]}},
        {"without": ["Zone Type=audio", "Zone Type="]},
        {"without": "answer=START*,"},
    ],
)
def test_an_event_log_is_read_through_filters(rated, options):
    assert means(rated(LOG, **options)) == USUAL


def test_an_event_log_is_refused_with_its_filter(rated):
    with pytest.raises(InputError, match='--only "Zone Type=button"'):
        rated(LOG)
    with pytest.raises(InputError, match="Did you mean 'audio'"):
        rated(LOG, without="Zone Type=audo")
    with pytest.raises(InputError, match="every row is left out"):
        rated(LOG, without="listener=*")


def test_rows_of_units_and_totals_are_named_and_left_out(rated):
    report = rated(f"{HEADER} / ,,,(1-5) / {ANN} / {BEN} / Total,,,12 / Mean,,,3")
    assert means(report) == USUAL
    assert "used 4 rows, and left out 1 row giving units and 2 rows of totals" in told(report)


def test_names_that_look_like_totals_are_kept(rated):
    assert counts(rated(f"{HEADER} / {ANN} / ann,average,s1,3"))["average"] == 1
    assert (
        len(rated("listener,a_s1,b_s1 / A,4,2 / B,5,1 / Max,3,3", wide=WIDE).tables["listeners"])
        == 3
    )


@pytest.mark.parametrize(
    ("column", "rows", "n"),
    [
        ("time", "l,a,4,9:00:01 / l,a,4,9:00:02 / l,a,4,9:00:01", 2),
        ("trial", "l,a,4,1 / l,a,4,2 / l,a,4,1 / m,a,4,1", 3),
        ("submitted", "l,a,4,9:00:01 / l,a,3,9:00:01 / l,a,4,9:00:01 / l,a,3,9:00:01", 2),
        # One time for a session, a date, or neither, does not tell a repeat from a copy.
        ("submitted", "l,a,4,9:00:01 / l,a,3,9:00:01 / l,a,4,9:00:01", 3),
        ("date", "l,a,4,2026-01-01 / l,a,4,2026-01-01", 2),
        ("age", "l,a,4,30 / l,a,4,30", 2),
    ],
)
def test_rows_submitted_twice_count_once_and_real_repeats_twice(rated, column, rows, n):
    report = rated(f"listener,system,answer,{column} / {rows}")
    assert counts(report) == {"a": n}
    assert ("submitted twice" in report.document().methods[0]) == (n <= rows.count("/"))


def test_compare_and_power_read_as_analyze_does(written):
    rows = " / ".join(f"l{i},{4 + i % 2},{4 - i % 3},{1 + i % 3},{2 - i % 2}" for i in range(6))
    wide = written(f"listener,a_s1,a_s2,b_s1,b_s2 / {rows}")
    plain = written(f"{HEADER} / {ANN} / {BEN}", "plain.csv")
    change = compare(wide, plain, "rating", first_options={"wide": WIDE})
    assert change.tables["differences"]["first"].tolist() == [3.75, 1.75]
    assert "24 rows of one answer each" in change.document().reading[0]
    assert "24 rows of one answer each" in told(plan_power(wide, "rating", 0.5, wide=WIDE))


@pytest.mark.parametrize(("codec", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16")])
def test_the_report_names_an_encoding_other_than_utf_8(tmp_path, codec, name):
    (tmp_path / "a.csv").write_bytes("listener,system,answer\nann,Größe,4\n".encode(codec))
    report = analyze(tmp_path / "a.csv", "rating")
    assert means(report) == {"Größe": 4}
    assert f"1 row of a.csv in {name} as a plain table." in told(report)


@pytest.mark.parametrize(
    ("header", "cells", "pattern"),
    [
        ("height", (170, 180), "{system}"),
        ("age", (3, 4), "{system}"),
        ("utmos", (3.21, 4.07), "{system}"),
        ("a_rt", (2, 3), WIDE),
        ("mean_a", (4, 5), WIDE),
        ("english_level,english_years", ("3,2", "4,5"), WIDE),
    ],
)
def test_a_wide_tables_other_columns_are_not_taken_for_answers(rated, header, cells, pattern):
    own = "a_s1,b_s1,a_s2,b_s2" if pattern == WIDE else "a,b,c,d"
    text = f"listener,{own},{header} / ann,4,2,4,2,{cells[0]} / ben,5,1,5,1,{cells[1]}"
    with pytest.raises(InputError, match=f"fits the pattern.*--ignore {header}"):
        rated(text, wide=pattern)
    assert means(rated(text, wide=pattern, ignore=header))["a"] == 4.5


def test_a_row_of_means_is_known_by_its_fractions(rated):
    report = rated("a,b / 4,2 / 5,1 / 4,2 / 4,2 / 5,1 / 4.4,1.6", wide="{system}")
    assert counts(report) == {"a": 5, "b": 5}
    assert counts(rated(f"{HEADER} / {ANN} / {BEN} / Mean,a,,4.5 / Mean,b,,1.5")) == {
        "a": 2,
        "b": 2,
    }


def test_an_empty_cell_of_a_wide_table_is_no_empty_transcript(rated, written):
    clips = written("filename,system,truth / x.wav,a,one two / y.wav,b,three", "clips.csv")
    text = "listener,x,y / ann,one two, / ben,,three"
    report = rated(text, "transcription", wide="{stimulus}", stimuli=clips)
    assert counts(report) == {"a": 1, "b": 1}


def test_both_clips_of_a_pair_are_split(rated):
    text = (
        "listener,first,second,answer / l,a/s1.wav,b/s1.wav,b/s1.wav / l,b/s2.wav,a/s2.wav,b/s2.wav"
    )
    split = {side: f"{{{side}}}/{{sentence}}.wav" for side in ("first", "second")}
    row = rated(text, "preference", split=split).tables["comparisons"].iloc[0]
    assert (row["first"], row["wins"]) == ("b", 2)


def test_a_metric_that_failed_is_unknown_or_refused_in_its_own_table(rated, written):
    text = "listener,system,stimulus,answer / l,a,1,4 / l,b,2,2 / l,c,3,3"
    run = partial(rated, text, correlate="utmos")
    assert (
        run(stimuli=written("file,utmos / 1,4 / 2,2 / 3,nan", "c.csv"))
        .tables["correlations"]["n"]
        .max()
        == 2
    )
    with pytest.raises(InputError, match=r"c\.csv, row 4, column 'utmos'"):
        run(stimuli=written("file,utmos / 1,4 / 2,2 / 3,-999", "c.csv"))


def test_a_folder_may_hold_copies_and_other_tables(written, tmp_path):
    rows = " / ".join(f"a,s{i},4" for i in range(5))
    for name in ("ann.csv", "ann (1).csv", "ben.csv"):
        written(f"system,sentence,answer / {rows}", name)
    written("name,age / ann,30", "participants.csv")
    written("Results of the test", "README.txt")
    (tmp_path / "cy.csv").touch()
    report = analyze(tmp_path, "rating")
    assert (counts(report), len(report.tables["listeners"])) == ({"a": 10}, 2)
    assert "passed over participants.csv" in told(report)
    assert "which other files hold too" in told(report)


@pytest.mark.parametrize("stamp", ["", "{}", "9:00:{:02}"], ids=["no time", "id", "new times"])
def test_a_session_that_comes_twice_is_asked_about(rated, stamp):
    rows = f"{ANN} / {BEN} / {BEN}".split(" / ")
    text = " / ".join([f"{HEADER},at", *(f"{row},{stamp.format(i)}" for i, row in enumerate(rows))])
    once, twice = readings(partial(rated, text), "row 6, column 'listener': 'ben' goes through")
    assert (means(once), counts(twice)) == (USUAL, {"a": 3, "b": 3})
    assert "2 rows of sessions that were saved twice" in told(once)


def test_a_session_comes_twice_in_a_file_that_names_no_clips(rated):
    def session(name):
        return [f"{name},{system},{answer}" for system in "ab" for answer in (1, 2, 2, 5)]

    text = " / ".join(["listener,system,answer", *session("l"), *session("m"), *session("l")])
    assert [counts(one)["a"] for one in readings(partial(rated, text), "'l' goes")] == [8, 12]


def test_repeats_that_may_be_real_count_and_are_pointed_out(rated):
    report = rated(f"{HEADER} / {ANN} / {BEN} / ben,a,s1,4 / ben,b,s1,1")
    assert counts(report) == {"a": 3, "b": 3}
    assert "ben answered every trial more than once" in told(report)
    run = partial(rated, f"{HEADER} / {ANN} / {BEN} / {ANN} / {BEN}")
    assert (counts(run())["a"], counts(run(copies="drop"))["a"]) == (4, 2)
    assert "--copies drop" in told(run())


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("{who}_block{n}.csv", "11"),
        ("test_{who}-Session 0{n}_{who}{n}.csv", "11"),
        ("day{n}_{who}.csv", "11"),
        ("{who}/part{n}.csv", "11"),
        ("{who}_{n}.csv", "12"),
        ("{n}/{who}.csv", "12"),
    ],
)
def test_one_listeners_blocks_in_several_files_are_asked_about(written, name, sentences):
    files = [
        written(f"system,sentence,answer / a,{s},4 / b,{s},2", name.format(who=who, n=n))
        for who in ("ann", "mary_lou")
        for n, s in enumerate(sentences, 1)
    ]
    found = readings(partial(analyze, files, "rating"), "may be the blocks of one listener")
    assert [len(one.tables["listeners"]) for one in found] == [2, 4]


def test_files_that_name_one_listener_are_asked_about_and_those_of_groups_are_not(written):
    names = ["native_1", "native_2", "learner_1", "learner_2"]
    files = [written(f"subject,system,answer / {n[0]},a,4", f"{n}.csv") for n in names]
    found = readings(partial(analyze, files, "rating"), "'subject' is the same in several files")
    assert [len(one.tables["listeners"]) for one in found] == [2, 4]
    assert len(analyze(files, "rating", ignore="subject").tables["listeners"]) == 4


@pytest.mark.parametrize(
    ("encoding", "name", "garbled"),
    [("GBK", "普通话", "ÆÕÍ¨»°"), ("Windows-1250", "Dvořák", "Dvoøák"), ("gbk", "系统", "")],
)
def test_another_encoding_shows_in_the_reading_and_can_be_named(tmp_path, encoding, name, garbled):
    (tmp_path / "a.csv").write_bytes(f"listener,system,answer\nl,{name},4\n".encode(encoding))
    run = partial(analyze, tmp_path / "a.csv", "rating")
    assert means(run(encoding=encoding)) == {name: 4}
    if garbled:
        assert re.search(f"as in '{garbled}'.*--encoding", told(run()))
    with pytest.raises(InputError, match="no encoding is named 'Polish'"):
        run(encoding="Polish")


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    rows = pd.DataFrame({"listener": ["l", "l", "m", "m"], "system": [*"abab"]})
    rows = rows.assign(answer=[4, 2, 5, 1]).set_index(["listener", "system"])
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        rows.to_excel(book, sheet_name="s", startrow=1, merge_cells=True)
        book.sheets["s"].merge_range("A1:C1", "Our test")
    assert means(analyze(tmp_path / "a.xlsx", "rating")) == USUAL


def test_the_sheets_of_a_workbook_are_chosen_or_joined(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, answers in (("ann", [4, 2]), ("ben", [5, 1])):
            rows = pd.DataFrame({"system": ["a", "b"], "answer": answers})
            rows.to_excel(book, sheet_name=name, index=False)
    reports = readings(partial(analyze, tmp_path / "a.xlsx", "rating"), "several sheets")
    assert [*map(means, reports)] == [{"a": 4, "b": 2}, {"a": 5, "b": 1}, USUAL]


def test_compare_asks_about_names_that_the_two_spell_differently(written):
    one = written(f"{HEADER} / {ANN} / {BEN}")
    other = written(f"{HEADER} / {ANN} / {BEN}".replace(",b,", ",B,"), "b.csv")
    reports = readings(partial(compare, one, other, "rating"), "spelt both 'b' and 'B'")
    assert [len(report.tables["differences"]) for report in reports] == [2, 1]
