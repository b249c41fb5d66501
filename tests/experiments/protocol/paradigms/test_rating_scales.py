import importlib
from collections import Counter

import pandas as pd
import pytest
from django.apps import apps

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.rating import Rating
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial
from earmark_experiments.services.studies.editing import keys_of, revise
from tests.support.listeners import ApiListener
from tests.support.studies import RATING, grid

P835 = RATING | {"scales": "p835"}
GIVEN = {"signal": 5, "background": 1, "overall": 3}


def test_the_order_of_scales_is_balanced_within_each_group(load, http, exported):
    study = load(parts=[P835], groups="sentence", listeners=2)
    for _ in range(6):
        listener = ApiListener(http)
        status = listener.status()
        order = [scale["name"] for scale in status["parts"]["0"]["scales"]]
        listener.answer(status["steps"][0], GIVEN, order=order)
    rows = exported(study)
    assert {(row["scale"], int(row["answer"])) for row in rows} == set(GIVEN.items())
    firsts = Counter((r["group"], r["scale"]) for r in rows if r["scale_position"] == "1")
    assert firsts == {(g, s): 1 for g in ("s1", "s2", "s3") for s in ("signal", "background")}
    assert {row["scale_position"] for row in rows if row["scale"] == "overall"} == {"3"}


def test_scales_are_never_pooled_and_an_attribute_is_no_scale(load, http, exported):
    study = load(rows=[row | {"scale": row["sentence"]} for row in grid()], parts=[P835])
    ApiListener(http).finish(GIVEN)
    rows = pd.DataFrame(exported(study))
    assert set(rows["stimulus_scale"]) == {"s1", "s2", "s3"}
    scores = analyze(rows, "rating").tables["scores"]
    assert len(scores) == 9
    assert set(zip(scores["scale"], scores["mean"], strict=True)) == set(GIVEN.items())


def test_only_whole_answers_on_the_scales_are_taken(load, http):
    load(parts=[P835, RATING | {"name": "fine", "slider": True}])
    listener = ApiListener(http)
    several, *_, slider = listener.steps()
    for wrong in (3, {"signal": 5}, GIVEN | {"signal": 4.5}, GIVEN | {"other": 1}):
        assert listener.put(several, wrong).status_code == 400
    assert listener.put(several, GIVEN, order=["signal", {}, 1]).status_code == 400
    for wrong in (0.99, 5.01, True, "3", None):
        assert listener.put(slider, wrong).status_code == 400
    listener.answer(slider, 3)
    listener.answer(slider, 3.0)


@pytest.mark.parametrize(("background", "excluded"), [(2, "false"), (3, "true")])
def test_a_check_may_expect_its_own_number_on_each_scale(
    load, http, exported, background, excluded
):
    rows = [*grid(), {"file": "gold.wav", "role": "check", "expected": "5|1|"}]
    study = load(rows=rows, parts=[P835], screening={"too_fast": "ignore"})
    ApiListener(http).finish(GIVEN | {"background": background})
    assert exported(study, "listeners")[0]["excluded"] == excluded


def test_shown_text_cannot_tell_a_check_from_a_test(load, http):
    rows = [row | {"text": "Hello."} for row in grid()]
    check = {"file": "gold.wav", "role": "check", "expected": "5"}
    part = RATING | {"show_text": "text"}
    with pytest.raises(InputError, match=r"text is empty for gold\.wav"):
        load(rows=[*rows, check], parts=[part])
    load(rows=[*rows, check | {"text": "Hello."}], parts=[part])
    steps = ApiListener(http).steps()
    assert len(steps) == 10
    assert len({(*step, step["text"]) for step in steps}) == 1


def test_a_study_tells_the_analysis_where_its_scales_end():
    points = [{"value": value, "label": str(value)} for value in (0, 3, 6)]
    assert Rating(**RATING | {"scale": points}).analysis_options()["scale"] == [0, 6]
    assert Rating(**P835).analysis_options()["scale"] == {name: [1, 5] for name in GIVEN}


@pytest.mark.parametrize(
    ("keys", "seconds"),
    [
        ({}, 12),
        ({"play_each_scale": False}, 4),
        ({"slider": True}, 4),
        ({"scales": ["signal", "overall"]}, 4),
        ({"scales": ["signal", "overall"], "play_each_scale": True}, 8),
    ],
)
def test_only_p835_is_played_for_each_scale_unasked(keys, seconds):
    part = Rating(**P835 | keys)
    assert part.required_seconds(Trial((Stimulus("a.wav", seconds=4),))) == seconds
    assert ("The clip was played anew for each scale." in part.methods()) == (seconds > 4)


def test_a_study_stored_before_the_upgrade_goes_on_playing_the_clip_once(load, http):
    stored = load(parts=[P835])
    name = "earmark_experiments.apps.studies.migrations.0010_one_playing_for_all_scales"
    importlib.import_module(name).keep_one_playing(apps, None)
    stored.refresh_from_db()
    revise(stored, keys_of(stored) | {"parts": [P835 | {"question": "Well?"}]}, "")
    load(slug="new", parts=[P835])
    shown = [ApiListener(http, slug).status()["parts"]["0"] for slug in ("study", "new")]
    assert [part["play_each_scale"] for part in shown] == [False, True]
