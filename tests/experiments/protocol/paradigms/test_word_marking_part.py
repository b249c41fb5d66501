import pandas as pd
import pytest

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_experiments.services.datasets.tables import write_answers
from earmark_experiments.services.reports.rehearsal import rehearse
from earmark_experiments.services.reports.writing import analyzed
from tests.support.studies import grid
from tests.support.studies_in_memory import study

PART = {"name": "part", "paradigm": "word-marking", "words": "line"}
ROWS = [row | {"line": "- A cat sat on it.", "stress": "2|3"} for row in grid()]


def planned(line="A cat sat on it.", **keys):
    protocol = study(PART | keys)
    stimuli = [Stimulus("a.wav", {"line": line, "stress": "9"}, seconds=1)]
    return protocol.parts[0], next(iter(Plan(protocol, stimuli).lists(1))).trials_of("part")


@pytest.mark.parametrize("answer", [None, "", "2", 2, [0], [True], [1.0], ["1"], [[1]], [6]])
def test_an_answer_is_a_list_of_the_sentences_numbers(answer):
    part, (trial,) = planned()
    assert part.fit(part.read_answer({"answer": [5, 1, 5]}, 1), trial) == {"answer": [1, 5]}
    with pytest.raises(InputError, match="list of words' numbers"):
        part.fit(part.read_answer({"answer": answer}, 1), trial)


@pytest.mark.parametrize(
    ("expected", "passing", "failing"),
    [("2|3", [[2, 3], [1, 2, 3]], [[], [2], [1, 2, 3, 4]]), ("|", [[]], [[1]])],
)
def test_a_check_needs_its_words_and_allows_one_more(expected, passing, failing):
    part, trials = planned(checks=[{"files": ["a.wav"], "expected": expected}])
    test, check = sorted(trials, key=lambda trial: trial.role == "check")
    assert all(part.passes(check, {"answer": answer}) for answer in passing)
    assert not any(part.passes(check, {"answer": answer}) for answer in failing)
    assert part.display_trial(check) == part.display_trial(test)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"checks": [{"files": ["a.wav"], "expected": "6"}]}, "Its words are 1 A, 2 cat"),
        ({"practice": [{"files": ["a.wav"], "expected": "cat"}]}, "numbers of the words"),
        ({"truth": "stress"}, "a.wav expects '9'"),
        ({"feedback": "always"}, "needs a right answer"),
        ({"words": "text"}, "no attribute 'text'"),
        ({"line": "?"}, "has no words"),
        ({"line": "ฉันชอบ กินข้าว"}, r"Put \| between its words"),
    ],
)
def test_what_listeners_could_not_mark_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        planned(**keys)


@pytest.mark.parametrize(
    "other", [{"paradigm": "rating"}, {"paradigm": "classification", "labels": ["2", "3"]}]
)
def test_a_number_that_two_kinds_of_part_could_expect_must_be_given_to_one(other):
    def checked(line="A cat sat.", **keys):
        protocol = study(PART | keys, {"name": "other", **other, "roles": {"system": "file"}})
        stimuli = [
            Stimulus("a.wav", {"line": "A dog ran."}, seconds=1),
            Stimulus("c.wav", {"line": line}, role="check", expected="3", seconds=1),
        ]
        dealt = next(iter(Plan(protocol, stimuli).lists(1)))
        return [name for name in ("part", "other") if len(dealt.trials_of(name)) == 2]

    with pytest.raises(InputError, match=r"c.wav expects '3'.*'part'.*'other'.*`checks`"):
        checked()
    assert checked(checks=[{"files": ["c.wav"], "expected": "3"}]) == ["part"]
    assert checked(line="") == ["other"]


def test_a_list_of_expected_words_is_told_to_use_bars():
    with pytest.raises(ValueError, match="Join several answers with"):
        planned(checks=[{"files": ["a.wav"], "expected": [2, 3]}])


def test_a_reference_lends_the_trial_no_words():
    part = study(PART | {"reference": {}}).parts[0]
    clips = tuple(Stimulus(line, {"line": line}) for line in ("not these", "but those"))
    assert part.display_trial(Trial(clips))["words"] == ["but", "those"]


def test_training_is_rehearsed_and_its_export_reads_back_with_the_same_results(load, tmp_path):
    part = PART | {"truth": "stress", "feedback": "always", "repeats": 4}
    dataset = rehearse(load(rows=ROWS, parts=[part], opened=False), 6)
    write_answers(dataset, tmp_path / "out")
    ours, read = (
        analyzed(dataset)[0].tables,
        analyze(tmp_path / "out/responses.csv", "word-marking"),
    )
    assert ours["part/learning_gain"]["ci_low"].item() > 0
    for name in ("words", "scores", "agreement"):
        pd.testing.assert_frame_equal(read.tables[name], ours[f"part/{name}"], check_like=True)
