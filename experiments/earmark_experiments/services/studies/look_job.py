"""The worker's side of stopping early: it takes a look, and closes the study or lets it go on."""

from earmark_analysis.document.wording import count
from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import enqueue
from earmark_experiments.apps.listening.availability import FINISHED, is_look_due
from earmark_experiments.apps.listening.basis import Basis
from earmark_experiments.apps.results.looks import note_look
from earmark_experiments.apps.stopping.models import keep_look, next_look, stopping_of
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.types.look import Look
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.stopping.looking import passed_over, take_look
from earmark_experiments.services.studies.lifecycle import close_locked

KIND = "look"


def request_due_looks() -> None:
    waiting = Study.objects.filter(
        state=Study.State.OPEN, looks__isnull=False, looks__taken_at=None
    )
    for study in waiting.distinct():
        if not is_look_due(study):
            continue
        lists = next_look(study)
        job = study.jobs.filter(kind=KIND, arguments__lists=lists).last()
        if job and job.state == Job.State.FAILED:
            _pass_over(study, job)
        elif not (job and job.is_under_way):
            enqueue(KIND, study.pk, lists=lists)


def run_look(job: Job, progress: Progress) -> None:
    """It stores nothing before its one transaction. If it ends without it, another is queued."""
    study = job.study
    if study is None or not _is_due(study, job):
        return
    progress(0, "Screening the listeners")
    reader = screen_finishers(study)
    basis = Basis.of(study)
    # Screening may have freed a list.
    if not _is_due(study, job):
        return
    progress(0.3, "Looking at the planned comparisons")
    look = take_look(stored_dataset(study, reader))
    with locked(study.pk) as current:
        if _is_due(current, job) and Basis.of(current) == basis:
            _act_on(current, look)


def _pass_over(study: Study, job: Job) -> None:
    """Otherwise a job that always fails would keep listeners waiting for ever."""
    with locked(study.pk) as current:
        if _is_due(current, job) and (stopping := stopping_of(current)):
            listeners = current.listeners.filter(FINISHED).count()
            _act_on(current, passed_over(stopping, listeners, job.error))


def _is_due(study: Study, job: Job) -> bool:
    is_next = next_look(study) == job.arguments["lists"]
    return study.state == Study.State.OPEN and is_next and is_look_due(study)


def _act_on(study: Study, look: Look) -> None:
    keep_look(study, look)
    stopping = stopping_of(study)
    assert stopping
    text = (
        f"Look {len(stopping.taken)} of {stopping.count}, after "
        f"{count(look.listeners, 'listener')}. {look.outcome()}"
    )
    if stopping.to_come and not look.settles:
        text += f" Released {count(stopping.to_come[0] - look.lists, 'more list')}."
    note_look(study, Event.Kind.LOOKED, text, "")
    if stopping.to_come and look.settles:
        spared = count(stopping.lists - look.lists, "list was", "lists were")
        text = f"Closed by itself: every planned comparison is settled, and {spared} not needed."
        close_locked(study, "", text)
