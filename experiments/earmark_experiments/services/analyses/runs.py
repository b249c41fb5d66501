"""Finds the further analyses, and starts, repeats and deletes their runs."""

import pkgutil
import uuid
from functools import cache
from importlib import import_module

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from earmark_analysis.errors import InputError
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.leftovers import discard
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import enqueue
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.protocol.types.help_text import as_words, label_of
from earmark_experiments.services.analyses import kinds
from earmark_experiments.services.analyses.base import FurtherAnalysis

KIND = "analysis"


@cache
def analyses() -> dict[str, type[FurtherAnalysis]]:
    return {
        module.name.replace("_", "-"): import_module(f"{kinds.__name__}.{module.name}").ANALYSIS
        for module in pkgutil.iter_modules(kinds.__path__)
    }


def analysis_named(kind: str) -> type[FurtherAnalysis]:
    if kind not in analyses():
        raise Http404
    return analyses()[kind]


def start_run(kind: str, form: FurtherAnalysis) -> Run:
    """Queue the analysis that a valid form asks for."""
    folder = f"{form.study.folder}/analyses/{uuid.uuid4()}"
    values, uploads = {}, {}
    for name, value in form.cleaned_data.items():
        if isinstance(value, UploadedFile):
            default_storage.save(f"{folder}/{name}", value)
            uploads[name] = value.name
        else:
            values[name] = value
    with locked(form.study.pk) as study:
        by = form.access.by
        run = study.runs.create(kind=kind, values=values, uploads=uploads, folder=folder, by=by)
        study.log(Event.Kind.ANALYSIS, f"Started analysis {run.pk}: {form.title}.", by)
        _queue(run)
    return run


def retry_run(run: Run, by: str) -> None:
    if not (run.job and run.job.state == Job.State.FAILED):
        raise InputError("Only an analysis that has failed can be tried again.")
    _queue(run)
    run.study.log(Event.Kind.ANALYSIS, f"Started analysis {run.pk} again.", by)


def _queue(run: Run) -> None:
    run.job = enqueue(KIND, run.study_id, run=run.pk)
    run.save(update_fields=["job"])


def delete_run(run: Run, by: str) -> None:
    with locked(run.study_id) as study:
        study.log(Event.Kind.ANALYSIS, f"Deleted analysis {run.pk}.", by)
        discard(run.folder)
        # Which stops it, if it is running.
        study.jobs.filter(kind=KIND, arguments__run=run.pk).delete()
        run.delete()


def title_of(run: Run) -> str:
    return analyses()[run.kind].title if run.kind in analyses() else run.kind


def asked_of(run: Run) -> dict[str, str]:
    """What its form was given, by each field's label, which tells one run from another."""
    fields = analyses()[run.kind].base_fields if run.kind in analyses() else {}
    given = run.values | run.uploads
    asked = {}
    # In the form's order, since a database may store the keys in any.
    for name in dict.fromkeys([*fields, *sorted(given)]):
        value = given.get(name)
        if value is not False and as_words(value) and not name.startswith("_"):
            label = fields[name].label if name in fields else None
            asked[str(label or label_of(name))] = "yes" if value is True else as_words(value)
    return asked
