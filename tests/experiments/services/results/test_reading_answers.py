"""Answers are read once, shared where they recur, and never outlive an erasure."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from earmark_experiments.apps.studies.models import GRACE
from earmark_experiments.protocol.types import remembering
from earmark_experiments.protocol.types.trial import Trial
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.listening.outcomes import erase
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import work
from tests.support.listeners import ApiListener


def test_screening_and_the_report_read_a_listeners_answers_once(load, http, quickly):
    study = load(screening={"too_fast": "ignore"})
    ApiListener(http).finish()
    close_study(study)
    with CaptureQueriesContext(connection) as queries:
        work()
    assert study.report.archive
    assert sum("SELECT position, content" in one["sql"] for one in queries) == 1


def test_answers_that_are_erased_after_screening_are_not_used(load, http):
    study = load(screening={"too_fast": "ignore"})
    ApiListener(http).finish()
    reader = screen_finishers(study)
    assert list(stored_dataset(study, reader).records[0].responses())
    erase(study.listeners.get())
    assert not any(one.responses() for one in stored_dataset(study, reader).records)


@pytest.mark.parametrize(("microsecond", "in_time"), [(0, True), (1, False), (999_999, False)])
def test_an_answers_time_is_in_utc_and_is_late_to_the_microsecond(load, http, microsecond, in_time):
    study = load()
    ApiListener(http).finish()
    deadline = datetime(2026, 7, 1, 23, 59, 59, tzinfo=UTC)
    study.closed_at = deadline - GRACE
    study.listeners.get().answers.update(received_at=deadline + timedelta(microseconds=microsecond))
    first, *_ = stored_dataset(study).records[0].responses()
    assert first.answered_at == "2026-07-01T23:59:59+00:00"
    assert first.in_time is in_time


def test_work_is_remembered_for_the_same_objects_and_within_a_bound(monkeypatch):
    monkeypatch.setattr(remembering, "MOST_RESULTS", 10)
    rows = remembering.remembering(lambda trial, answer: [answer["answer"]])
    trial, answer = Trial(), {"answer": "kept"}
    first = rows(trial, answer)
    assert rows(trial, answer) is first
    # Each of these is dropped at once, so that the next could get its id.
    assert [rows(trial, {"answer": n}) for n in range(30)] == [[n] for n in range(30)]
    assert rows(trial, answer) is not first
