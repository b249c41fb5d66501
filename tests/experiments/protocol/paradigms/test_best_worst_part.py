import pytest
from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.services.reports.rehearsal import rehearse
from tests.support.datasets import responses_frame
from tests.support.studies import grid
from tests.support.studies_in_memory import crossed, study

DESIGN = {"type": "side-by-side", "condition": "system", "item": "sentence"}
PART = {"name": "part", "paradigm": "best-worst", "design": DESIGN}
STIMULI = crossed(system=5, sentence=2)
FILES = [clip.file for clip in STIMULI[:6:2]]


def first_list(**keys):
    protocol = study(PART | keys)
    (planned,) = Plan(protocol, STIMULI).lists(1)
    return protocol.parts[0], planned.trials_of("part")


@pytest.mark.parametrize(
    "answer",
    [None, [1, 2], {"best": 1}, *({"best": 1, "worst": one} for one in (1, 0, 5, "2", 2.5, [2]))],
)
def test_an_answer_names_two_different_clips(answer):
    with pytest.raises(InputError, match="two different clips from 1 to 4"):
        study(PART).parts[0].read_answer({"answer": answer}, 4)


def test_an_answer_counts_the_reference_among_the_audio():
    part, (trial, _) = first_list(reference={"where": {"system": "system0"}, "match": "sentence"})
    rows = [row.cells for row in part.rows(trial, {"answer": {"best": 2, "worst": 5}})]
    assert [row["stimulus"] for row in rows] == [clip.file for clip in trial.stimuli[1:]]
    assert [row["answer"] for row in rows] == ["best", "", "", "worst"]
    with pytest.raises(InputError, match="from 2 to 5"):
        part.read_answer({"answer": {"best": 1, "worst": 2}}, 5)


def test_a_check_may_ask_for_the_worst_alone():
    part, trials = first_list(checks=[{"files": FILES, "expected": "|2"}])
    (check,) = [trial for trial in trials if trial.role == "check"]
    assert part.passes(check, {"answer": {"best": 3, "worst": 2}})
    assert not part.passes(check, {"answer": {"best": 2, "worst": 3}})
    assert part.passes(check, part.simulate(check, SimulatedListener(0, 1)))


@pytest.mark.parametrize("expected", ["1|4", "2|2", "best"])
def test_a_check_that_nobody_could_pass_is_refused(expected):
    with pytest.raises(InputError, match="from 1 to 3"):
        first_list(checks=[{"files": FILES, "expected": expected}])


def test_designs_and_paradigms_that_do_not_fit_are_refused():
    with pytest.raises(ValidationError, match="Use the design 'side-by-side'"):
        study(PART | {"design": DESIGN | {"type": "latin-square"}})
    with pytest.raises(ValidationError, match="Remove `per_trial`"):
        study(PART | {"paradigm": "mushra", "design": DESIGN | {"per_trial": 3}})


def test_the_export_tells_repeated_trials_apart_and_keeps_an_attribute_named_trial(load):
    rows = [row | {"trial": "own"} for row in grid()]
    parts = [PART | {"repeats": 2}, {"name": "mos", "paradigm": "rating"}]
    answers = responses_frame(rehearse(load(rows=rows, parts=parts, opened=False)))
    marks = answers.query("part == 'part'").groupby(["listener", "trial"])["answer"].agg(sorted)
    assert marks.tolist() == [["", "best", "worst"]] * 18
    assert set(answers["stimulus_trial"]) == {"own"}
    assert set(answers.query("part == 'mos'")["trial"].fillna("")) == {""}
