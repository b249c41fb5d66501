"""A fault in a study file is named, with its place and its cure."""

import re

import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.checked_study import check_study_file
from earmark_experiments.protocol.study.schema import Protocol
from tests.support.studies import grid, write_study

RATING = "parts:\n  - name: mos\n    paradigm: rating\n"


@pytest.fixture
def check(tmp_path):
    def check(text, table=None, rows=None):
        path = write_study(tmp_path, rows=rows)
        path.write_text(f"slug: s\n{text}", encoding="utf-8")
        if table:
            (tmp_path / "stimuli.csv").write_text(table, encoding="utf-8")
        return check_study_file(path)

    return check


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"listners: 3\n{RATING}", "study.yaml, line 2: listners: .* Did you mean 'listeners'?"),
        (f"listeners: many\n{RATING}", "line 2: listeners: should be a valid integer, not 'many'"),
        (RATING.replace("rating", "ratng"), "line 3: .* Did you mean 'rating'?"),
        (RATING + "    scale: natural", "line 5: .* Did you mean 'naturalness'?"),
        (
            RATING + "    design: {type: latin-square, item: sentence}",
            "line 5: .*condition.* needed",
        ),
        (
            RATING + "    where: {system: Alpha}",
            "no stimulus has system 'Alpha'. Did you mean 'alpha'?",
        ),
        (RATING + "    where: {sytem: alpha}", "no attribute 'sytem'. Did you mean 'system'?"),
        (RATING + "    analysis: {bye: sentence}", "part 'mos'.*bye"),
        (RATING + "    question: Rate it: now", "line 5 is not valid YAML"),
        (f"title:\u00a0Hi\n{RATING}", "yaml: line 2 has a no-break space .* ordinary space"),
        (f"seed: 1\ntitle\u202f: Hi\n{RATING}", "line 3 has a narrow no-break space"),
        (RATING.replace("  ", "\u00a0 "), "line 3 has a no-break space"),
        (RATING.replace("- ", "-\u3000"), "line 3 has an ideographic space"),
        (RATING + "    design: {type:\u00a0every}", "line 5 has a no-break space"),
        (RATING + "    labels: {北:\u00a0north}", "line 5 has a no-break space"),
        (f"title：你好\n{RATING}", "line 2 has a fullwidth colon"),
        (RATING.replace("    ", "\t"), "line 4 is indented with a tab"),
        (RATING + "```", "line 5 is a Markdown fence"),
        (f"welcome: |\n  Note\u00a0: oui\n  ```\nseed: a: b\n{RATING}", "line 5 is not valid YAML"),
        (f"seed: 1\nseed: 2\n{RATING}", "line 3: the key 'seed' is given twice"),
        (
            f"stimuli: stimuli.cvs\n{RATING}",
            "'stimuli.cvs' does not exist. Did you mean 'stimuli.csv'?",
        ),
        (f"stimuli: {{folder: ., patern: x}}\n{RATING}", "Did you mean 'pattern'?"),
        (f"stimuli: {{folder: ., pattern: x.mp3}}\n{RATING}", "no file in '.' matches 'x.mp3'"),
        (f"words: {{strat: Go}}\n{RATING}", "Did you mean 'start'?"),
        (f"completion: {{finished: {{url: 'javascript:go()'}}}}\n{RATING}", "beginning with https"),
        ("parts: [{name: a, paradigm: same-different}]", "Use one of: .*all-pairs"),
        ("parts: [{name: a, paradigm: preference, scale: cmos}]", "no named scales.*`graded"),
        ("parts: [{name: ../a, paradigm: rating}]", "use only letters"),
        (
            "parts: [{name: a, paradigm: rating}, {name: A, paradigm: rating}]",
            "two parts are named",
        ),
        (
            "parts: [{name: a, paradigm: classification, labels: [x], truth: system}]",
            "cannot choose",
        ),
        ("title: " + "[" * 500, "more than 20 levels"),
        ("title: " + "{a: [" * 100_000, "more than 20 levels"),
        ('title: "a\\0b"', "holds a NUL character"),
        ("title: &a [*a]", "over 20 levels"),
    ],
    ids=lambda text: text[-30:],
)
def test_faults_in_the_study_file(check, text, message):
    with pytest.raises(InputError) as refusal:
        check(text)
    assert re.search(message, str(refusal.value))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("alpha-s9.wav,a,", r"stimuli.csv, row 2: 'alpha-s9.wav' does not exist. Did you mean"),
        ("alpha-s1.wav,a,\nalpha-s1.wav,b,", "row 3: 'alpha-s1.wav' is listed twice"),
        ("alpha-s1.wav,a,practise", "Did you mean 'practice'"),
        ("alpha-s1.wav,a,check", "needs an expected answer"),
        ("alpha-s1.wav,Base,\nalpha-s2.wav,base,", "spelt both 'Base' and 'base'"),
    ],
)
def test_faults_in_the_stimuli_table(check, rows, message):
    with pytest.raises(InputError, match=message):
        check(RATING, f"file,system,role\n{rows}\n")


def test_scalars_mean_what_they_say(check):
    rows = grid(system=["no", "yes"], sentence=["010", "10"])
    checked = check(RATING + "    where: {system: no, sentence: 010}\n    replays: null", rows=rows)
    (planned,) = checked.plan.lists(1)
    assert [step.trial.stimuli[0].file for step in planned.steps] == ["no-010.wav"]


def test_a_pattern_gives_the_same_stimuli_as_a_spreadsheets_table(check, tmp_path):
    (tmp_path / "._alpha-s1.wav").write_text("left by macOS")
    pattern = 'stimuli: {folder: ., pattern: "{system}-{sentence}.WAV"}\n'
    lines = [f"{row['file']};{row['system']} ;{row['sentence']}" for row in grid()]
    table = "\ufeffMy stimuli;;\n\nFile; System;SENTENCE\n" + "\n\n".join(lines)
    from_pattern, from_table = check(pattern + RATING), check(RATING, table)
    assert [clip.attributes for clip in from_pattern.sources.paths] == [
        clip.attributes for clip in from_table.sources.paths
    ]
    assert len(from_table.sources.paths) == 9


@pytest.mark.parametrize(
    ("scale", "points"),
    [
        ("[low, high]", {"1": "low", "2": "high"}),
        ("[0, 0.5, 1]", {"0": "", "0.5": "", "1": ""}),
        ("{-1: worse, 1: better}", {"-1": "worse", "1": "better"}),
    ],
)
def test_the_experimenters_own_scale_survives_storage(check, scale, points):
    protocol = check(f"{RATING}    scale: {scale}").protocol
    stored = Protocol.model_validate_json(protocol.model_dump_json())
    assert stored.parts[0].choices() == points
    assert stored.model_dump() == protocol.model_dump()


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_study_file_is_read_as_notepad_saves_it(tmp_path, codec):
    text = "\ufeff" * ("16" in codec) + f"slug: s\ntitle: Hyvää päivää\n{RATING}"
    (path := write_study(tmp_path)).write_bytes(text.replace("\n", "\r\n").encode(codec))
    checked = check_study_file(path)
    assert checked.protocol.title == "Hyvää päivää"
    assert ["as in 'Hyvää'" in text for text in checked.warnings()] == [True] * (codec == "cp1252")


def test_a_table_that_only_passes_for_windows_1252_shows_its_garble(tmp_path):
    path = write_study(tmp_path)
    table = (tmp_path / "stimuli.csv").read_text().replace(",alpha,", ",Dvořák,")
    (tmp_path / "stimuli.csv").write_bytes(table.encode("cp1250"))
    (warning,) = check_study_file(path).warnings()
    assert "stimuli.csv was read as Windows-1252, as in 'Dvoøák'" in warning


def test_no_break_spaces_stay_within_a_text_and_go_from_its_ends(check):
    protocol = check(f"title: Note\u00a0:\u00a0oui\n{RATING[:-1]}\u00a0\n").protocol
    assert (protocol.title, protocol.parts[0].paradigm) == ("Note\u00a0:\u00a0oui", "rating")
