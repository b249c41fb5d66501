"""Which end of a scale is best is stored, and events and flags are told apart by kind."""

import csv
import io
import json
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps

from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_experiments.apps.results.archives import open_archive
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.reports.context import describe
from earmark_experiments.services.rounds.advancing import advance
from earmark_experiments.services.studies.editing import keys_of, read_keys, revise
from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import HOME, Form, account, logged_in, work
from tests.support.listeners import ApiListener
from tests.support.rounds import MOS, ROWS, in_rounds, take_round

OWN = ["Effortless", "Easy", "Middling", "Hard", "Very hard"]


def reword(study, *labels):
    keys = keys_of(study)
    for point, label in zip(keys["parts"][0]["scale"], labels, strict=False):
        point["label"] = label
    revise(study, keys, "ada")
    study.refresh_from_db()


def migrate(app, name, step):
    getattr(import_module(f"earmark_experiments.apps.{app}.migrations.{name}"), step)(apps, None)


@pytest.mark.parametrize("scale", [{"scale": "foreign-accent"}, {"scale": OWN, "best": "lowest"}])
def test_the_least_accented_go_on_whatever_the_labels_say(load, http, scale):
    study = load(**in_rounds() | {"parts": [MOS | scale]})
    reword(study, "No foreign accent at all")
    take_round(http)
    assert advance(study).survivors("") == ["a", "c", "e"]


def test_findings_tables_and_clips_start_from_the_best_end(load, http):
    study = load(rows=ROWS, parts=[MOS | {"scale": "foreign-accent"}], screening=False)
    take_round(http, quality={"a": 1, "b": 5, "c": 2, "d": 4, "e": 3, "natural": 2})
    close_study(study)
    work()
    with open_archive(study.report.archive) as files:
        page = files.read("report.html").decode()
        scores = list(csv.DictReader(io.TextIOWrapper(files.open("tables/mos/scores.csv"))))
    assert "a had the lowest mean rating" in page
    assert "On this scale, the lowest is the best." in page
    assert (scores[0]["system"], scores[-1]["system"]) == ("a", "b")


def test_the_worst_clips_come_first_at_either_end(load, http):
    study = load(parts=[{"name": "mos", "paradigm": "rating", "scale": "foreign-accent"}])
    ApiListener(http).finish(lambda step: 1 + step["position"] % 5)
    study.listeners.update(excluded=False)
    close_study(study)
    work()
    with open_archive(study.report.archive) as files:
        by_result = pd.read_csv(files.open("clips.csv")).groupby("result")["score"]
    assert by_result.is_monotonic_decreasing.all()
    assert by_result.nunique().max() > 1


def part(**keys):
    return read_keys({"slug": "s", "parts": [{"name": "p", "paradigm": "rating"} | keys]}).parts[0]


def test_each_of_several_scales_has_its_own_best_end():
    effort = {"name": "effort", "question": "Effort?", "scale": OWN, "best": "lowest"}
    options = part(scales=["naturalness", "foreign-accent", effort]).analysis_options()
    assert options["best"] == {"foreign-accent": "lowest", "effort": "lowest"}

    rows = [
        {"listener": who, "scale": scale, "system": system, "answer": answer}
        for who in "xy"
        for scale in ("naturalness", "effort")
        for system, answer in {"low": 1, "high": 4}.items()
    ]
    scores = analyze(pd.DataFrame(rows), "rating", best="effort=lowest").tables["scores"]
    leaders = scores.groupby("scale")["system"].first()
    assert leaders.to_dict() == {"effort": "low", "naturalness": "high"}
    with pytest.raises(InputError, match="Did you mean 'effort'"):
        analyze(pd.DataFrame(rows), "rating", best="efort=lowest")


def test_a_preset_keeps_its_end_when_spelled_out_and_cannot_be_turned():
    spelled = [point.model_dump() for point in part(scale="foreign-accent").scale]
    assert part(scale=spelled).best == "lowest"
    assert part(scale=spelled, best="highest").best == part(scale=OWN).best == "highest"
    with pytest.raises(InputError, match="the lowest point is best"):
        part(scale="foreign-accent", best="highest")


@pytest.mark.parametrize(
    ("keys", "labels", "best"),
    [
        ({"scale": "foreign-accent"}, [], "lowest"),
        ({"scale": "foreign-accent"}, ["None at all"], "lowest"),
        ({"scale": "foreign-accent"}, list("abcde"), "lowest"),
        ({"scale": "naturalness"}, ["None at all"], "highest"),
    ],
)
@pytest.mark.parametrize("language", ["en", "fi"])
def test_a_study_of_format_1_gets_its_best_end(load, keys, labels, best, language):
    study = load(rows=ROWS, parts=[MOS | keys], language=language)
    reword(study, *labels)
    stored = keys_of(study)
    del stored["parts"][0]["best"]
    Study.objects.update(protocol_json=json.dumps(stored), protocol_format=1)

    migrate("studies", "0003_best_end", "store_best_ends")
    migrated = Study.objects.get()
    assert json.loads(migrated.protocol_json)["parts"][0]["best"] == best
    assert (migrated.protocol, migrated.protocol_format) == (study.protocol, 2)


def test_older_events_and_flags_get_the_kinds_that_new_ones_have(load, http):
    study = load(**in_rounds(), screening={"too_fast": "flag"})
    reword(study, "Awful")
    take_round(http)
    advance(study)
    ApiListener(http).finish()
    close_study(study)
    events, listeners = study.events.values_list("kind"), study.listeners.values_list("flags")
    now = list(events.all()), list(listeners.all())
    assert any(flags for (flags,) in now[1])

    study.events.update(kind="edited")
    for listener in study.listeners.all():
        study.listeners.filter(pk=listener.pk).update(flags=listener.flag_texts)
    migrate("studies", "0002_event_kind", "tell_kinds")
    migrate("listening", "0002_flag_kind", "tell_kinds")
    assert (list(events.all()), list(listeners.all())) == now


def test_a_round_that_kept_the_worst_is_reported_as_it_ran(load, http):
    study = load(**in_rounds())
    take_round(http)
    advance(study)
    study.refresh_from_db()
    keys = keys_of(study)
    keys["parts"][0]["analysis"] = {"best": "lowest"}
    revise(study, keys, "ada")
    study.refresh_from_db()
    (context,) = describe(stored_dataset(study)).parts
    assert "scored highest in round 1 went on, although the lowest" in context.lead[0]
    assert "that scored highest in the round before" in " ".join(context.methods)


@pytest.mark.parametrize("opened", [False, True])
def test_a_script_that_rewords_a_scale_need_not_know_of_best(load, opened):
    study = load(rows=ROWS, parts=[MOS | {"scale": "foreign-accent"}], opened=opened)
    keys = keys_of(study)
    del keys["parts"][0]["best"]
    keys["parts"][0]["scale"] = OWN
    revise(study, keys, "ada")
    assert Study.objects.get().protocol.parts[0].best == "lowest"


def test_best_beside_several_scales_is_refused():
    with pytest.raises(InputError, match="its own `best`"):
        part(best="lowest", scales="p835")


def test_the_admin_can_correct_the_best_end_of_an_open_study_either_way(load):
    load(rows=ROWS, parts=[MOS | {"scale": "foreign-accent"}])
    client = logged_in(account("ada", is_superuser=True))
    for chosen, best in [("", "lowest"), ("highest", "highest"), ("", "lowest")]:
        assert Form(client, f"{HOME}design/parts/1/").send({"analysis.best": chosen}) is None
        assert Study.objects.get().protocol.parts[0].best_end() == best
