"""Opens a study or adds listeners for a web request: at once, or in a job if the study is large."""

from collections.abc import Callable

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import UNFINISHED, enqueue
from earmark_experiments.apps.studies.locking import fingerprint, locked, require_unchanged
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.studies import lifecycle
from earmark_experiments.services.studies.dealing import NeedsJobError
from earmark_experiments.services.studies.top_up import top_up

KIND = lifecycle.LISTS_JOB


def request_opening(draft: Study, by: str) -> Job | None:
    """None if it is open already."""
    try:
        lifecycle.open_study(draft, by, progress=None)
    except NeedsJobError:
        return _request(draft, by, added=0)
    return None


def request_listeners(study: Study, wanted: int, by: str, *, exact: bool) -> int | Job:
    """How many lists each group has gained, or the job that will add them."""
    try:
        return lifecycle.add_listeners(study, wanted, by, exact=exact, progress=None)
    except NeedsJobError:
        return _request(study, by, added=top_up(study, wanted, exact=exact).added)


#: What an experimenter can do to a study's state, by its name in the admin and the API.
ACTIONS: dict[str, Callable[[Study, str], Job | None]] = {
    "open": request_opening,
    "pause": lifecycle.pause_study,
    "reopen": lifecycle.reopen_study,
    "close": lifecycle.close_study,
}


def _request(study: Study, by: str, added: int) -> Job:
    with locked(study.pk) as current:
        require_unchanged(current, study)
        if current.jobs.filter(UNFINISHED, kind=KIND).exists():
            raise InputError("Lists are being drawn already. Wait until that is done.")
        total = study.protocol.listeners + added
        return enqueue(KIND, study.pk, seen=fingerprint(study), by=by, added=added, total=total)


def lists_job(study: Study) -> Job | None:
    return study.jobs.filter(kind=KIND).last()


def draw_lists(job: Job, progress: Progress) -> None:
    study, asked = Study.objects.get(jobs=job), job.arguments
    if study.state != Study.State.DRAFT and study.protocol.listeners == asked["total"]:
        # An attempt that was killed had got that far.
        return
    try:
        if fingerprint(study) != asked["seen"]:
            raise InputError(f"'{study.slug}' changed before its lists were drawn. Try again.")
        if asked["added"]:
            lifecycle.add_listeners(
                study, asked["added"], asked["by"], exact=True, progress=progress
            )
        else:
            lifecycle.open_study(study, asked["by"], progress=progress)
    except InputError as error:
        outcome = "No listeners were added" if asked["added"] else "The study did not open"
        raise InputError(f"{outcome}. {error}") from None
