import re

import pytest
from django.utils import timezone

from earmark_analysis import analyze, analyze_study
from earmark_analysis.errors import InputError
from earmark_analysis.progress import unwatched
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.results.looks import looks_at, note_reading
from earmark_experiments.apps.stopping.models import stopping_of
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.listening.invitations import invite
from earmark_experiments.services.listening.outcomes import exclude
from earmark_experiments.services.reports.context import describe
from earmark_experiments.services.reports.rehearsal import rehearse
from earmark_experiments.services.studies import editing, lifecycle, look_job
from tests.support.datasets import responses_frame
from tests.support.listeners import join
from tests.support.stopping import MOS, may_stop, rate, sweep
from tests.support.studies import grid

SQUARE = {"type": "latin-square", "condition": "system", "item": "sentence"}


def refusal(http):
    reply = join(http)
    assert reply.status_code == 409
    return reply.json()["code"]


def report_of(dataset):
    report = analyze_study(responses_frame(dataset), describe(dataset))
    return report.tables, " ".join(report.document().methods)


def option(study):
    study.refresh_from_db()
    return stored_dataset(study).analysis_options(study.protocol.parts[0]).get("looks")


def verdicts(study):
    return [[one.verdict for one in look.verdicts] for look in stopping_of(study).taken]


@pytest.mark.slow
def test_a_clear_difference_closes_the_study_and_its_report_allows_for_the_look(load, http):
    study = load(**may_stop(16))
    rate(http, range(4), gap=6)
    assert refusal(http) == "wait"
    sweep(study)
    assert (study.state, refusal(http), verdicts(study)) == ("closed", "closed", [["shown"]])
    assert "12 lists were not needed" in study.events.last().text
    assert study.jobs.filter(kind="report").exists()

    dataset = stored_dataset(study)
    tables, methods = report_of(dataset)
    assert "after 4, 8, 12 and 16 lists" in methods
    assert "It stopped at look 1, after 4 listeners" in methods
    looks = re.search(r"looks=([\d.,]+)\.", methods)[1]
    again, naive = (
        analyze(responses_frame(dataset), "rating", planned="new vs old", looks=given).tables
        for given in (looks, 1)
    )
    for column in ("ci_low", "p", "p_adjusted"):
        assert tables["mos/planned"][column].item() == again["planned"][column].item()
    assert again["planned"]["ci_low"].item() < naive["planned"]["ci_low"].item()
    for table in ("planned", "comparisons"):
        assert naive[table]["p_adjusted"].item() < tables[f"mos/{table}"]["p_adjusted"].item()


@pytest.mark.slow
def test_equal_systems_run_to_the_end_and_only_then_can_listeners_be_added(load, http):
    study = load(**may_stop())
    for look in range(4):
        assert study.state == "open"
        rate(http, (2 * look, 2 * look + 1), gap=0)
        assert refusal(http) == ("wait" if look < 3 else "full")
        if look:
            with pytest.raises(InputError, match="none can be added before its last look"):
                lifecycle.add_listeners(study, 2)
        lifecycle.close_complete_studies()
        sweep(study)
    assert (study.state, verdicts(study)) == ("closed", [["undecided"]] * 4)
    shares = option(study)
    assert sorted(shares) == list(shares)
    assert (len(shares), shares[-1]) == (4, 1)
    lifecycle.add_listeners(study, 1)
    rate(http, [8], gap=0)
    sweep(study)
    assert (study.state, option(study)) == ("closed", (1, *shares))


def test_a_margin_settles_equal_systems(load, http):
    study = load(**may_stop(16, margin=4))
    rate(http, range(4), gap=0)
    sweep(study)
    assert (study.state, verdicts(study)) == ("closed", [["ruled out"]])
    tables, methods = report_of(stored_dataset(study))
    assert tables["mos/planned"]["verdict"].item() == "ruled out"
    assert "margin was set after" not in methods


def test_lists_are_released_in_whole_sets_of_every_group(load):
    rows = grid(system=["new", "old", "third"], sentence=[*"abc"], voice=["f", "m"])
    keys = {"rows": rows, "groups": "voice", "parts": [MOS | {"design": SQUARE}]}
    study = load(**may_stop(21) | keys)
    assert stopping_of(study).to_come == (12, 24, 36, 42)
    invite(study, [f"p{n}" for n in range(12)])
    with pytest.raises(InputError, match="held back until after the study's next look"):
        invite(study, ["one more"])
    lifecycle.add_listeners(study, 27)
    assert stopping_of(study).to_come == (24, 48, 72, 96)


def test_a_look_waits_for_a_replacement_and_for_the_end_of_a_pause(load, http, monkeypatch):
    study = load(**may_stop())
    rate(http, range(2), gap=0)
    take_look = look_job.take_look

    def exclude_meanwhile(dataset):
        exclude(study.listeners.first(), "asleep")
        return take_look(dataset)

    with monkeypatch.context() as patch:
        patch.setattr(look_job, "take_look", exclude_meanwhile)
        sweep(study)
    rate(http, [2], gap=0)
    assert study.listeners.last().trial_list.number == 1
    look_job.request_due_looks()
    lifecycle.pause_study(study)
    sweep(study)
    assert not verdicts(study)
    lifecycle.reopen_study(study)
    sweep(study)
    assert [look.listeners for look in stopping_of(study).taken] == [2]


def test_a_look_that_crashes_stores_nothing_and_one_that_repeats_changes_nothing(
    load, http, monkeypatch
):
    study = load(**may_stop(16))
    rate(http, range(4), gap=6)
    look_job.request_due_looks()
    look_job.request_due_looks()
    job = study.jobs.get()
    with monkeypatch.context() as patch:
        patch.setattr(look_job, "close_locked", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            look_job.run_look(job, unwatched)
    assert not verdicts(study)
    study.jobs.update(state=Job.State.RUNNING, attempts=1, lease_until=timezone.now())
    sweep(study)
    lifecycle.reopen_study(study)
    look_job.run_look(study.jobs.first(), unwatched)
    study.refresh_from_db()
    assert (study.state, study.events.filter(kind="looked").count()) == ("open", 1)


def test_a_look_that_fails_spends_nothing_and_the_study_goes_on(load, http, monkeypatch):
    study = load(**may_stop())
    rate(http, range(2), gap=6)
    monkeypatch.setattr(look_job, "take_look", lambda _: 1 / 0)
    sweep(study)
    sweep(study)
    assert re.search("Nothing was tested.*Released 2 more lists", study.events.last().text)
    assert (option(study), join(http).status_code) == (None, 201)


def test_closing_by_hand_is_one_more_look_and_reopening_goes_on_with_the_plan(load, http):
    study = load(**may_stop())
    rate(http, range(2), gap=0)
    sweep(study)
    (first,) = option(study)
    rate(http, [2], gap=0)
    lifecycle.close_study(study)
    _, between = option(study)
    assert first < between < 1
    assert "closed by hand, after 3 listeners" in report_of(stored_dataset(study))[1]
    note_reading(study, "Read the report.", "ada")
    lifecycle.reopen_study(study)
    rate(http, [3], gap=0)
    sweep(study)
    assert option(study)[:-1] == (first, between)
    assert looks_at(study) == (1, False)


def test_a_report_read_before_the_first_look_counts_as_an_unplanned_one(load, http):
    study = load(**may_stop())
    rate(http, [0], gap=0)
    lifecycle.close_study(study)
    assert option(study) is None
    note_reading(study, "Read the report.", "ada")
    lifecycle.reopen_study(study)
    rate(http, [1], gap=0)
    sweep(study)
    assert option(study) == (1, *stopping_of(study).shares)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"stop_early": {"part": "moss"}}, "no part 'moss'. Did you mean"),
        ({"stop_early": {"part": "mos", "margin": 0}}, "margin"),
        ({"parts": [MOS | {"analysis": {}}]}, "has no planned comparisons"),
        ({"parts": [MOS | {"analysis": MOS["analysis"] | {"looks": 2}}]}, "counts its own looks"),
        ({"parts": [MOS | {"analysis": MOS["analysis"] | {"margin": 1}}]}, "the same one"),
        ({"rounds": {"part": "mos", "keep": 1}}, "in rounds cannot stop early"),
        ({"listeners": 2, "parts": [MOS | {"design": SQUARE}]}, "Raise `listeners` to 4"),
    ],
)
def test_what_cannot_stop_early_is_refused(load, keys, cause):
    with pytest.raises(InputError, match=rf"(?s)stop_early.*{cause}"):
        load(**may_stop(margin=0.3) | keys)


@pytest.mark.parametrize("change", [{"planned": []}, {"planned": ["old vs new"]}, {"margin": 2}])
def test_the_question_cannot_change_once_the_study_has_opened(load, change):
    study = load(**may_stop())
    keys = editing.keys_of(study)
    keys["parts"][0]["analysis"] |= change
    with pytest.raises(InputError, match="cannot change once it has opened"):
        editing.revise(study, keys, "ada")


def test_a_rehearsal_stops_as_the_study_would(load):
    dataset = rehearse(load(opened=False, **may_stop(40, margin=7)))
    assert (len(dataset.records), dataset.stopping.taken[0].settles) == (10, True)
