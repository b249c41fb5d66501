"""What is erased leaves the database's files, which are searched byte by byte."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from earmark_experiments.apps.jobs.scrubbing import is_scrubbed, scrub
from earmark_experiments.apps.listening.models import Answer, Listener
from earmark_experiments.services.listening.outcomes import erase
from earmark_experiments.services.studies.deletion import delete_study
from tests.support.listeners import ApiListener
from tests.support.operating import TYPING, marks_in

ZELDA, OTHER = {"id-of-zelda", "typed by zelda"}, {"id-of-yusuf", "typed by yusuf"}


@pytest.fixture
def study(load):
    return load(**TYPING)


@pytest.fixture
def zelda(study, http):
    ApiListener(http, participant="id-of-yusuf").finish("typed by yusuf")
    return ApiListener(http, participant="id-of-zelda").finish("typed by zelda")


@pytest.fixture
def found(zelda):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's files are its own")
    with connection.cursor() as cursor:
        # As in most builds. Debian's zeroes what it deletes, which hides all but a few traces.
        cursor.execute("PRAGMA secure_delete=OFF")
    yield lambda: marks_in(Path(connection.settings_dict["NAME"]).parent, ZELDA | OTHER)
    connection.close()


def test_an_erased_participant_and_a_deleted_study_leave_no_bytes(study, found):
    assert found() == ZELDA | OTHER
    erase(study.listeners.last())
    assert found() == OTHER
    delete_study(study, "study", "ada")
    assert not found()


def test_a_withdrawal_is_scrubbed_by_the_worker_and_keeps_the_id(zelda, found):
    zelda.withdraw()
    scrub()
    assert found() == OTHER | {"id-of-zelda"}


def test_a_backup_under_way_only_delays_it(study, found):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM listening_answer").fetchall()
        erase(study.listeners.last())
        assert not is_scrubbed()
    scrub()
    assert is_scrubbed()
    assert found() == OTHER


def test_on_postgresql_the_documented_commands_clear_the_tables_files(study, zelda):
    if connection.vendor != "postgresql":
        pytest.skip("needs --database postgresql")

    def after(*statements):
        with connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            cursor.execute("SHOW data_directory")
            return marks_in(Path(cursor.fetchone()[0], "base"), ZELDA | OTHER)

    after("ANALYZE")
    erase(study.listeners.last())
    assert "zelda" not in f"{[*Listener.objects.values(), *Answer.objects.values()]}"
    assert after("CHECKPOINT") & ZELDA
    assert after("ANALYZE", "VACUUM FULL", "CHECKPOINT") == OTHER
