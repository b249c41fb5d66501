import threading
from collections import defaultdict

import pytest
from django.db import connection

from earmark_analysis import analyze_study
from earmark_analysis.errors import InputError
from earmark_experiments.apps.rounds.models import decisions_of
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.listening.outcomes import exclude, restore
from earmark_experiments.services.reports.context import describe
from earmark_experiments.services.rounds import advancing
from earmark_experiments.services.rounds.advancing import advance, advance_finished_rounds
from earmark_experiments.services.studies import lifecycle
from tests.support.datasets import responses_frame
from tests.support.listeners import ApiListener, join
from tests.support.rounds import MOS, QUALITY, in_rounds, rate, take_round

REVERSED = {name: 6 - rating for name, rating in QUALITY.items()}


def sweep(study):
    """What a worker does every second."""
    lifecycle.close_complete_studies()
    advance_finished_rounds()
    study.refresh_from_db()


def refusal(http):
    reply = join(http)
    assert reply.status_code == 409
    return reply.json()["code"]


def findings(study):
    dataset = stored_dataset(study)
    document = analyze_study(responses_frame(dataset), describe(dataset)).document()
    said = defaultdict(str)
    for one in document.findings:
        said[one.heading] += " ".join(one.sentences)
    return said


def test_a_study_narrows_round_by_round_and_closes_after_the_last(load, http, exported):
    study = load(**in_rounds())
    assert take_round(http) == set(QUALITY)
    assert refusal(http) == "wait"
    sweep(study)
    assert study.state == "open"
    assert take_round(http) == {"b", "d", "e", "natural"}
    sweep(study)
    assert take_round(http) == {"b", "d", "natural"}
    assert refusal(http) == "full"
    sweep(study)
    assert study.state == "closed"
    lists = {(row["round"], row["list"]) for row in exported(study)}
    assert lists == {("1", "1"), ("1", "2"), ("2", "3"), ("2", "4"), ("3", "5"), ("3", "6")}
    said = findings(study)
    assert "Among the 2 finalists, b had the highest mean rating" in said["mos: round 3"]
    assert said["mos: round 1"].startswith("Went on: b, d and e.")
    assert "significant" not in said["mos: round 1"] + said["mos: round 2"]


def test_a_manual_round_waits_for_the_experimenter(load, http):
    study = load(**in_rounds(advance="manual"))
    take_round(http, 1)
    with pytest.raises(InputError, match=r"Round 1 has lists that nobody has finished.*: 2\."):
        advance(study)
    take_round(http, 1)
    sweep(study)
    assert (study.state, refusal(http)) == ("open", "wait")
    advance(study, "ada")
    assert study.events.last().by == "ada"
    assert take_round(http) == {"b", "d", "e", "natural"}


def test_a_paused_study_stays_in_its_round_and_one_closed_early_can_reopen(load, http):
    study = load(**in_rounds())
    take_round(http)
    lifecycle.pause_study(study)
    sweep(study)
    lifecycle.close_study(study)
    sweep(study)
    assert not decisions_of(study)
    assert "end with round 1, of 3" in findings(study)["mos"]
    lifecycle.reopen_study(study)
    sweep(study)
    assert len(decisions_of(study)) == 1


def test_screening_comes_before_the_choice(load, http):
    keys = in_rounds(listeners=8) | {"screening": {"too_fast": "ignore", "disagreeing": "exclude"}}
    study = load(**keys | {"parts": [MOS | {"repeats": 2}]})
    take_round(http, 7)
    take_round(http, 1, REVERSED)
    sweep(study)
    assert not decisions_of(study)
    assert take_round(http, 1) == set(QUALITY)
    sweep(study)
    (decision,) = decisions_of(study)
    assert "L008" not in decision.listeners
    assert {one.system: one.score for one in decision.standings} == pytest.approx(QUALITY)


def test_a_decision_stands_after_an_exclusion_and_a_late_finisher(load, http):
    study = load(**in_rounds(listeners=1, keep=[2]))
    late = ApiListener(http, participant="late")
    study.listeners.update(seen_at="2000-01-01T00:00Z")
    take_round(http, 1)
    sweep(study)
    assert set(rate(late, REVERSED)) == set(QUALITY)
    exclude(study.listeners.get(number=2), "asleep")
    assert take_round(http, 1) == {"b", "d", "natural"}
    sweep(study)
    assert study.state == "closed"
    assert "a and c would have gone on" in findings(study)["mos: round 1"]


def test_a_participant_who_comes_back_gets_no_second_list(load, http):
    study = load(**in_rounds(listeners=1))
    rate(ApiListener(http, participant="p1"))
    assert join(http, participant="p1").status_code == 200
    sweep(study)
    assert ApiListener(http, participant="p1").status()["state"] == "finished"
    assert study.listeners.count() == 1


def test_added_listeners_join_the_current_round_and_the_later_ones(load, http):
    study = load(**in_rounds())
    take_round(http)
    stale = type(study).objects.get()
    sweep(study)
    with pytest.raises(InputError, match="Someone else changed"):
        lifecycle.add_listeners(stale, 1)
    assert lifecycle.add_listeners(study, 1) == 2
    assert take_round(http, 4) == {"b", "d", "e", "natural"}
    sweep(study)
    rounds = [1] * 2 + [2] * 4 + [3] * 4
    assert list(study.lists.values_list("number", "round")) == list(enumerate(rounds, 1))


def test_two_workers_at_once_open_one_round(load, http, monkeypatch):
    study = load(**in_rounds())
    take_round(http)
    both_have_dealt, pack, outcomes = threading.Barrier(2), advancing.pack_lists, []

    def pack_and_wait(*arguments):
        both_have_dealt.wait(60)
        return pack(*arguments)

    def work():
        try:
            outcomes.append(advance(study).round)
        except InputError as error:
            outcomes.append(str(error))
        connection.close()

    monkeypatch.setattr(advancing, "pack_lists", pack_and_wait)
    workers = [threading.Thread(target=work) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert set(outcomes) == {1, "Someone else changed 'study' just now. Look again."}
    assert study.lists.count() == 4


def test_an_exclusion_while_the_next_round_is_dealt_stops_it_until_undone(load, http, monkeypatch):
    study = load(**in_rounds())
    take_round(http)
    pack = advancing.pack_lists

    def exclude_and_pack(*arguments):
        exclude(study.listeners.first(), "asleep")
        return pack(*arguments)

    monkeypatch.setattr(advancing, "pack_lists", exclude_and_pack)
    sweep(study)
    assert not decisions_of(study)
    monkeypatch.undo()
    restore(study.listeners.first())
    sweep(study)
    assert len(decisions_of(study)) == 1


def test_a_round_that_cannot_open_says_why_once(load, http):
    study = load(**in_rounds() | {"parts": [MOS | {"analysis": {"exclude": ["L001", "L002"]}}]})
    take_round(http)
    sweep(study)
    sweep(study)
    (event,) = study.events.filter(text__startswith="Round 2 could not open.")
    assert "no scores" in event.text
