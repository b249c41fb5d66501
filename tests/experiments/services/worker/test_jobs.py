"""Leases, attempts, outages and what jobs leave behind, with the worker's part played here."""

import errno
import tempfile
import zipfile
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models.functions import Now

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.leftovers import Provisional, provisional, sweep_leftovers
from earmark_experiments.apps.jobs.models import Job, Leftover
from earmark_experiments.apps.jobs.queue import claimable_jobs, enqueue
from earmark_experiments.apps.studies.scratch import sweep_scratch
from earmark_experiments.apps.studies.storage import (
    StorageOutageError,
    scratch_folder,
    store_zipped,
)
from earmark_experiments.services.listening.outcomes import exclude
from earmark_experiments.services.reports.status import report_status, retry_report
from earmark_experiments.services.stimuli import audio_job
from earmark_experiments.services.stimuli.uploads import request_upload
from earmark_experiments.services.studies.deletion import delete_study
from earmark_experiments.services.studies.lifecycle import close_study
from earmark_experiments.services.worker import jobs
from earmark_experiments.services.worker.outcomes import End, Outcome
from earmark_experiments.services.worker.tasks import HANDLERS
from tests.support.experimenters import work, zipped
from tests.support.listeners import ApiListener
from tests.support.operating import files_in
from tests.support.studies import write_study
from tests.support.waiting import wait_for

PAST = Now() - timedelta(seconds=1)


@pytest.fixture
def draft(load):
    return load(opened=False)


@pytest.fixture
def upload(draft, tmp_path):
    folder = write_study(tmp_path / "upload").parent
    return request_upload(draft, [zipped(folder)], "ada")


def let_leases_lapse():
    Job.objects.exclude(lease_until=None).update(lease_until=PAST)


def sweep_now_and_later():
    sweep_leftovers()
    Leftover.objects.exclude(due=None).update(due=PAST)
    sweep_leftovers()


def stored(settings):
    return {path.as_posix() for path in files_in(settings.MEDIA_ROOT)}


def in_use(study):
    return {name for pair in study.stimuli.values_list("source", "audio") for name in pair}


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def test_a_live_worker_whose_job_was_taken_over_stores_nothing(
    draft, upload, monkeypatch, settings
):
    prepare, winners = audio_job.import_audio, []

    def prepare_and_fall_asleep(*arguments):
        clips = prepare(*arguments)
        monkeypatch.undo()
        assert not jobs.run_job(upload.pk)
        # Its heartbeat may renew the lease in between.
        wait_for(lambda: let_leases_lapse() or jobs.run_job(upload.pk))
        winners.extend(in_use(draft))
        return clips

    monkeypatch.setattr(audio_job, "import_audio", prepare_and_fall_asleep)
    jobs.run_job(upload.pk)
    upload.refresh_from_db()
    assert (upload.state, upload.attempts) == ("done", 2)
    assert draft.events.filter(kind="uploaded").count() == 1
    assert stored(settings) == in_use(draft) == set(winners) != set()


@pytest.mark.parametrize("who_dies", ["its process", "the worker"])
def test_a_job_that_keeps_crashing_fails_and_its_upload_goes(draft, upload, settings, who_dies):
    for _ in range(jobs.MOST_ATTEMPTS):
        if who_dies == "the worker":
            with pytest.raises(SystemExit):
                jobs.run_job(upload.pk, perform=raising(SystemExit()))
            let_leases_lapse()
        else:
            assert jobs.run_job(upload.pk, perform=lambda *_: Outcome(End.CRASHED))
    sweep_now_and_later()
    assert stored(settings) > in_use(draft)
    work()
    upload.refresh_from_db()
    assert upload.state == "failed"
    assert "cut short 3 times" in upload.error
    sweep_now_and_later()
    assert stored(settings) == in_use(draft)


def test_an_outage_of_any_length_only_delays_a_job_and_keeps_its_turn(draft, upload, monkeypatch):
    later = enqueue("audio", draft.pk)
    with monkeypatch.context() as patch:
        patch.setattr(FileSystemStorage, "_open", raising(StorageOutageError()))
        for _ in range(jobs.MOST_ATTEMPTS + 2):
            let_leases_lapse()
            assert not jobs.run_job(later.pk)
            assert jobs.run_job(upload.pk)
    assert not claimable_jobs()
    upload.refresh_from_db()
    assert upload.doing.startswith("Waiting for the file storage")
    let_leases_lapse()
    work()
    assert [job.state for job in draft.jobs.all()] == ["done", "done"]


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (PermissionError(errno.EACCES, "Permission denied", "/srv/secret"), "Something went wrong"),
        (KeyError("/srv/secret"), "Something went wrong"),
        (OSError(errno.ENOSPC, "No space left", "/srv/secret"), "The server's disk is full"),
        (MemoryError(), "The server ran out of memory"),
    ],
)
def test_an_unexpected_failure_is_plain_and_its_cause_is_logged(
    transactional_db, monkeypatch, caplog, error, said
):
    monkeypatch.setitem(HANDLERS, "report", raising(error))
    enqueue("report", None)
    work()
    job = Job.objects.get()
    assert job.error.startswith(said)
    assert "secret" not in job.error
    assert f"Job {job.pk}" in caplog.text
    assert type(error).__name__ in caplog.text


def test_a_refusal_does_not_say_where_the_home_is(transactional_db, monkeypatch, settings):
    monkeypatch.setitem(HANDLERS, "report", raising(InputError(f"{settings.HOME / 'a'} is odd.")))
    enqueue("report", None)
    work()
    assert Job.objects.get().error == "a is odd."


def test_a_report_stops_when_it_is_outdated_but_not_when_it_is_asked_for(load, http, monkeypatch):
    study = load()
    ApiListener(http).finish()
    close_study(study)
    study.refresh_from_db()
    monkeypatch.setattr(jobs, "RENEW_SECONDS", 0.01)

    def write_for_ever(dataset, folder, progress, *_):
        report_status(study)
        retry_report(study, "ada")
        assert not study.jobs.filter(replaced=True)
        exclude(study.listeners.get(), "asleep")
        wait_for(lambda: progress(0, "Writing"))

    def perform(job, heartbeat):
        outcomes.append(jobs.attempt(job, heartbeat.report))
        return outcomes[-1]

    outcomes = []
    monkeypatch.setattr(
        "earmark_experiments.services.reports.report_job.write_report", write_for_ever
    )
    jobs.run_job(study.jobs.get().pk, perform=perform)
    assert outcomes == [Outcome(End.STOPPED)]
    assert [job.state for job in study.jobs.all()] == ["done", "waiting"]


def test_the_sweep_spares_a_live_job_a_stored_study_and_files_it_does_not_know(
    draft, upload, monkeypatch, settings
):
    stranger = default_storage.save("studies/being-restored/audio/1.flac", ContentFile(b"1"))
    prepare = audio_job.import_audio

    def prepare_and_sweep(*arguments):
        clips, before = prepare(*arguments), stored(settings)
        # Even so, until someone takes it over.
        let_leases_lapse()
        sweep_now_and_later()
        assert stored(settings) == before
        return clips

    monkeypatch.setattr(audio_job, "import_audio", prepare_and_sweep)
    work()
    sweep_now_and_later()
    assert draft.jobs.get().state == "done"
    assert stored(settings) == in_use(draft) | {stranger}
    assert not Leftover.objects.exists()


def test_the_files_of_a_killed_command_go_after_a_day(draft, settings):
    files = Provisional("loading", None)
    name = default_storage.save("loading/1.flac", ContentFile(b"1"))
    sweep_leftovers()
    assert name in stored(settings)
    sweep_now_and_later()
    assert stored(settings) == in_use(draft)
    with pytest.raises(InputError, match="more than a day"):
        files.keep()


def test_files_go_when_the_transaction_that_kept_them_fails(draft, settings):
    with provisional("new") as files, transaction.atomic():
        default_storage.save("new/1.flac", ContentFile(b"1"))
        files.keep()
        transaction.set_rollback(True)
    assert stored(settings) == in_use(draft)


def test_a_study_deleted_during_an_outage_loses_its_files_afterwards(draft, monkeypatch, settings):
    with monkeypatch.context() as patch:
        patch.setattr(FileSystemStorage, "listdir", raising(StorageOutageError()))
        delete_study(draft, "", "ada")
        sweep_now_and_later()
    assert stored(settings)
    sweep_now_and_later()
    assert not stored(settings)


def test_only_a_dead_processes_scratch_folder_is_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "earmark-scratch-dead" / "clips").mkdir(parents=True)
    (tmp_path / "earmark-scratch-dead.lock").touch()
    (tmp_path / "another").mkdir()
    with scratch_folder() as live:
        sweep_scratch()
        assert live.is_dir()
    assert [path.name for path in tmp_path.iterdir()] == ["another"]


def test_a_stored_zip_spends_no_time_on_deflating_sound(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    folder = write_study(tmp_path / "out" / "stimuli").parent
    store_zipped(folder.parent, "a.zip")
    with zipfile.ZipFile(default_storage.path("a.zip")) as z:
        assert z.getinfo("stimuli/alpha-s1.wav").compress_type == zipfile.ZIP_STORED
        assert z.getinfo("stimuli/study.yaml").compress_type == zipfile.ZIP_DEFLATED
        assert all(z.read(f"stimuli/{one.name}") == one.read_bytes() for one in folder.iterdir())
