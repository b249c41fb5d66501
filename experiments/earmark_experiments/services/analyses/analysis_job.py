"""The worker's side of further analyses."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from earmark_analysis.errors import Ambiguous, ArgumentError, InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.leftovers import provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.results.freshness import erased_since
from earmark_experiments.apps.studies.storage import fetch, scratch_folder, store_zipped
from earmark_experiments.services.analyses.base import Work
from earmark_experiments.services.analyses.runs import analyses


def run_analysis(job: Job, progress: Progress) -> None:
    run = Run.objects.select_related("study").filter(pk=job.arguments["run"], archive="").first()
    if run is None:
        return
    analysis = analyses()[run.kind]
    with work_on(run, progress) as work:
        try:
            analysis.write(work)
        except (ArgumentError, Ambiguous) as error:
            raise InputError(f"{error.fact} {analysis.cure_for(error)}") from None
        _store(job, run, work)


@contextmanager
def work_on(run: Run, progress: Progress) -> Iterator[Work]:
    """With its uploads in a scratch folder."""
    with scratch_folder() as scratch:
        values = dict(run.values)
        for field, files in run.stored_uploads().items():
            # A message calls several files by their folder's name.
            folder = scratch / f".{field}" / ("uploads" if len(files) > 1 else "")
            paths = [fetch(stored, folder / name) for name, stored in files]
            values[field] = paths if len(paths) > 1 else paths[0]
        work = Work(run, values, scratch / "report", progress, scratch)
        work.out.mkdir()
        yield work


def _store(job: Job, run: Run, work: Work) -> None:
    name = f"{run.folder}/{uuid.uuid4()}.zip"
    with provisional(name, job) as archive:
        store_zipped(work.out, name)
        with run.locked():
            # Their counts date from before their answers were read.
            if any(erased_since(study) for study in work.answers_read):
                raise InputError("A listener's answers were erased while it ran. Try again.")
            if Run.objects.filter(pk=run.pk).update(archive=name):
                run.answers_from.set(work.answers_read)
                archive.keep()
