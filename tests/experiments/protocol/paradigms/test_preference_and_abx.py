from collections import Counter
from itertools import groupby

import pandas as pd
import pytest
from pydantic import ValidationError

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.planning.plan_file import write_plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.trial import Trial
from tests.support.listeners import ApiListener
from tests.support.studies import SYSTEMS, row_heard
from tests.support.studies_in_memory import crossed, study

PAIRS = {"type": "all-pairs", "condition": "system", "item": "sentence"}
AGAINST = PAIRS | {"type": "against", "baseline": "beta"}
ABX = {"name": "abx", "paradigm": "abx", "design": PAIRS}
PREFERENCE = {"name": "ab", "paradigm": "preference", "design": AGAINST}


def test_an_ordinal_model_of_plain_choices_is_refused_with_the_study():
    part = PREFERENCE | {"analysis": {"ordinal": "true"}}
    assert study(part | {"graded": True})
    with pytest.raises(ValidationError, match="an ordinal model needs graded answers"):
        study(part)


def systems_heard(http, step):
    return [row_heard(http.get(url).content)["system"] for url in step["audio"]]


@pytest.mark.parametrize("kind", ["same", "other"])
@pytest.mark.parametrize("design", [PAIRS, AGAINST])
@pytest.mark.parametrize(("systems", "sentences"), [(2, 1), (2, 21), (3, 8), (6, 13)])
def test_x_is_a_as_often_as_b_in_each_list_and_for_each_pair(kind, design, systems, sentences):
    stimuli = crossed(system=["beta", *map(str, range(systems - 1))], sentence=sentences)
    overall = Counter()
    for planned in Plan(study(ABX | {"design": design, "x": kind}), stimuli).lists(24):
        trials = [step.trial.stimuli for step in planned.steps]
        repeats = kind == "same" or sentences == 1
        assert all((x in (a, b)) == repeats and a != b for a, b, x in trials)
        leans = [{a["system"]: 1, b["system"]: -1}[x["system"]] for a, b, x in trials]
        assert abs(sum(leans)) <= 1
        assert max(len(list(run)) for _, run in groupby(leans)) <= 3
        for (a, b, _), lean in zip(trials, leans, strict=True):
            overall[a["system"], b["system"]] += lean
    assert max(map(abs, overall.values())) <= 2


@pytest.mark.parametrize("paradigm", ["abx", "mushra"])
def test_a_plan_with_added_slots_can_be_read_back(paradigm, tmp_path):
    stimuli = crossed(system=SYSTEMS, sentence=3)
    part = ABX | {"paradigm": paradigm}
    if paradigm == "mushra":
        part |= {"reference": {"where": {"system": "alpha"}}, "anchors": 3.5}
        part["design"] = PAIRS | {"type": "side-by-side"}
    lists = list(Plan(study(part), stimuli).lists(2))
    write_plan(tmp_path / "plan.csv", lists)
    keys = {"slug": "s", "parts": [part | {"design": {"type": "listed", "file": "plan.csv"}}]}
    again = Protocol.model_validate(keys, context={"folder": Folder(tmp_path)})

    def played(lists):
        return [Counter(step.trial.stimuli) for one in lists for step in one.steps]

    assert played(Plan(again, stimuli).lists(2)) == played(lists)


def test_an_abx_check_needs_only_x_or_the_expected_answer():
    given = [{"files": ["a", "b"], "expected": "second"}, {"files": ["a", "b", "b"]}]
    one, other = study(ABX | {"checks": given}).parts[0].checks
    assert (one.files, one.expected) == (other.files, other.expected) == (("a", "b", "b"), "second")
    with pytest.raises(ValidationError, match="X is the second"):
        study(ABX | {"checks": [given[1] | {"expected": "first"}]})


def test_an_abx_listener_who_hears_x_scores_100_and_no_header_gives_it_away(load, http, exported):
    loaded, listener = load(parts=[ABX]), ApiListener(http)

    def by_ear(step):
        assert len({len(http.get(url).content) for url in step["audio"]}) == 1
        a, _, x = systems_heard(http, step)
        return "first" if x == a else "second"

    assert listener.put(listener.steps()[0], "tie").status_code == 400
    listener.finish(by_ear)
    rows = analyze(pd.DataFrame(exported(loaded)), "abx").tables["discrimination"]
    assert rows["condition"].tolist() == ["overall", "alpha/beta", "alpha/gamma", "beta/gamma"]
    assert rows["percent_correct"].tolist() == [100] * 4


def test_grades_come_out_against_the_baseline_with_their_signs_right(load, http, exported):
    loaded = load(parts=[PREFERENCE | {"graded": True}], listeners=4)

    def grade(step):
        first, second = map({"alpha": -1, "beta": 0, "gamma": 2}.get, systems_heard(http, step))
        return second - first

    for _ in range(4):
        ApiListener(http).finish(grade)
    scores = analyze(pd.DataFrame(exported(loaded)), "preference").tables["scores"]
    assert dict(zip(scores["system"], scores["mean"], strict=True)) == {"gamma": 2, "alpha": -1}


@pytest.mark.parametrize(
    ("keys", "taken", "refused"),
    [
        ({}, ["first", "second"], ["tie", 1, None, ["first"]]),
        ({"tie": True}, ["tie"], [0]),
        ({"graded": True}, [-3, 0, 2.0], [4, 0.5, True, "1", "first"]),
    ],
)
def test_only_the_answers_on_offer_are_taken(keys, taken, refused):
    (part,) = study(PREFERENCE | keys).parts
    assert [part.read_answer({"answer": one}, 2)["answer"] for one in taken] == taken
    for one in refused:
        with pytest.raises(InputError, match="must be one of"):
            part.read_answer({"answer": one}, 2)


def test_a_graded_check_may_expect_just_a_side():
    (part,) = study(PREFERENCE | {"graded": True}).parts
    check = Trial((), "check", "first")
    assert [part.passes(check, {"answer": n}) for n in (-3, -1, 0, 1)] == [True, True, False, False]


@pytest.mark.parametrize("part", [PREFERENCE, ABX])
def test_the_export_names_the_speaker_unless_the_speakers_are_what_is_compared(part):
    stimuli = crossed(system=["beta", "new"], speaker=["ann", "bo"], sentence=2)

    def speakers(design):
        protocol = study(part | {"design": design})
        (own,), lists = protocol.parts, Plan(protocol, stimuli).lists(4)
        assert "speaker" in own.columns(["system", "speaker", "sentence"])
        return {
            own.stimulus_roles(step.trial).get("speaker", "") for one in lists for step in one.steps
        }

    assert speakers(PAIRS | {"item": ["speaker", "sentence"]}) == {"ann", "bo"}
    assert speakers(PAIRS | {"condition": "speaker", "item": ["system", "sentence"]}) == {""}
