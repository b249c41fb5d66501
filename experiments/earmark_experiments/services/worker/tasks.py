"""All that a worker does: a handler for each kind of job, and its chores."""

from collections.abc import Callable
from importlib import import_module

from earmark_analysis.progress import Progress
from earmark_experiments.apps.accounts.receipts import discard_old_receipts
from earmark_experiments.apps.jobs.leftovers import sweep_leftovers
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.scrubbing import scrub
from earmark_experiments.apps.listening.drawing import sweep_drawn_lists
from earmark_experiments.apps.studies.scratch import sweep_scratch
from earmark_experiments.services.analyses import runs
from earmark_experiments.services.analyses.analysis_job import run_analysis
from earmark_experiments.services.analyses.preview_job import make_preview
from earmark_experiments.services.prolific.polling import follow_recruitments
from earmark_experiments.services.reports import status
from earmark_experiments.services.reports.report_job import rebuild_for_late_answers, store_report
from earmark_experiments.services.rounds.advancing import advance_finished_rounds
from earmark_experiments.services.stimuli import uploads
from earmark_experiments.services.studies import check_job, lists_job, look_job
from earmark_experiments.services.studies.lifecycle import close_complete_studies
from earmark_experiments.services.studies.previews import discard_old_previews


def _prepare_audio(job: Job, progress: Progress) -> None:
    # Imported here, since only a job's own process needs the libraries for sound.
    from earmark_experiments.services.stimuli.audio_job import prepare_audio

    prepare_audio(job, progress)


def load_report_libraries() -> None:
    """They take seconds, which a process can spend before anyone waits for it."""
    for module in ("reports.analysis", "renderers.files"):
        import_module(f"earmark_analysis.{module}")


#: The kind of job that gives way to all others.
FURTHER = runs.KIND
#: By a job's stored kind. Each must be safe to run again from the start, since a worker can die.
HANDLERS: dict[str, Callable[[Job, Progress], None]] = {
    uploads.KIND: _prepare_audio,
    status.KIND: store_report,
    check_job.KIND: check_job.check_lists,
    lists_job.KIND: lists_job.draw_lists,
    look_job.KIND: look_job.run_look,
    runs.KIND: run_analysis,
    runs.PREVIEW: make_preview,
}
#: Every worker calls each of these again after so many seconds.
CHORES: dict[Callable[[], None], float] = {
    close_complete_studies: 1,
    # Often, since listeners are waiting.
    advance_finished_rounds: 0.25,
    look_job.request_due_looks: 1,
    follow_recruitments: 1,
    sweep_leftovers: 5,
    sweep_scratch: 10,
    # Seldom, since answers wait while it works, and anyone may join a study and withdraw.
    scrub: 30,
    rebuild_for_late_answers: 60,
    discard_old_previews: 600,
    sweep_drawn_lists: 3600,
    discard_old_receipts: 3600,
}
