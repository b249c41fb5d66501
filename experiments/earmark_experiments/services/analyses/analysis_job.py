"""The worker's side of further analyses."""

import uuid

from earmark_analysis.errors import ArgumentError, InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.leftovers import provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.results.freshness import erased_since
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.storage import fetch, scratch_folder, store_zipped
from earmark_experiments.services.analyses.base import Work
from earmark_experiments.services.analyses.runs import analysis_named


def run_analysis(job: Job, progress: Progress) -> None:
    run = Run.objects.select_related("study").filter(pk=job.arguments["run"], archive="").first()
    if run is None:
        return
    with scratch_folder() as scratch:
        uploads = {
            field: fetch(f"{run.folder}/{field}", scratch / f".{field}" / name)
            for field, name in run.uploads.items()
        }
        work = Work(run.study, run.values | uploads, scratch / "report", progress, scratch)
        work.out.mkdir()
        analysis = analysis_named(run.kind)
        try:
            analysis.write(work)
        except ArgumentError as error:
            cure = analysis.cures.get(error.argument, "Correct the file, and choose it again.")
            raise InputError(f"{error.fact} {cure}") from None
        _store(job, run, work)


def _store(job: Job, run: Run, work: Work) -> None:
    name = f"{run.folder}/{uuid.uuid4()}.zip"
    with provisional(name, job) as archive:
        store_zipped(work.out, name)
        with locked(run.study_id):
            # Their counts date from before their answers were read.
            if any(erased_since(study) for study in work.answers_read):
                raise InputError("A listener's answers were erased while it ran. Try again.")
            if Run.objects.filter(pk=run.pk).update(archive=name):
                run.answers_from.set(work.answers_read)
                archive.keep()
