"""Finds the further analyses, and previews, starts, repeats and deletes their runs."""

import pkgutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.http import Http404

from earmark_analysis.errors import InputError
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.leftovers import discard, provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import enqueue
from earmark_experiments.protocol.types.help_text import as_words, label_of
from earmark_experiments.services.analyses import kinds
from earmark_experiments.services.analyses.base import FurtherAnalysis
from earmark_experiments.services.analyses.shelf import Shelf

KIND = "analysis"
#: A kind of job of its own, since someone waits for it, and an analysis may take an hour.
PREVIEW = "analysis-preview"
STARTED = (
    "That analysis has been started, changed or deleted since this page was opened, so nothing "
    "was done. Send this form again to make a new one."
)


@cache
def analyses() -> dict[str, type[FurtherAnalysis]]:
    return {
        module.name.replace("_", "-"): import_module(f"{kinds.__name__}.{module.name}").ANALYSIS
        for module in pkgutil.iter_modules(kinds.__path__)
    }


def offered_on(shelf: Shelf) -> dict[str, type[FurtherAnalysis]]:
    return {name: one for name, one in analyses().items() if shelf.study or not one.needs_study}


def analysis_named(kind: str, shelf: Shelf) -> type[FurtherAnalysis]:
    if kind not in offered_on(shelf):
        raise Http404
    return analyses()[kind]


def start_run(kind: str, form: FurtherAnalysis, draft: Run | None = None) -> Run:
    """Queue the analysis that a valid form asks for."""
    run = draft or form.shelf.new_run(kind)
    with _saving(run, form):
        run.is_draft, run.preview = False, {}
        _queue(run)
        run.log(f"Started analysis {run.pk}: {form.title}.", run.by)
    return run


def preview_run(kind: str, form: FurtherAnalysis, draft: Run | None = None) -> Run:
    """Keep a valid form with its files as a draft, and queue a preview if anything has changed."""
    run = draft or form.shelf.new_run(kind)
    before = run.values, run.folder
    with _saving(run, form):
        run.is_draft = True
        if (run.values, run.folder) != before or _has_failed(run):
            _queue(run)
    return run


@contextmanager
def _saving(run: Run, form: FurtherAnalysis) -> Iterator[None]:
    """Gives the run the form's values and files, in a transaction."""
    files: dict[str, list[Any]] = {}
    run.by, run.values = form.shelf.by, {}
    for name, value in form.cleaned_data.items():
        if value and isinstance(form.fields.get(name), forms.FileField):
            files[name] = value if isinstance(value, list) else [value]
        else:
            run.values[name] = value
    given = {k: [(f.name, getattr(f, "stored", "")) for f in own] for k, own in files.items()}
    former = run.folder
    if run.pk and given == run.stored_uploads():
        with run.locked():
            _require_draft(run, former)
            yield
        return
    # A new folder, since a job may still be reading the former one.
    run.folder = f"{form.shelf.folder}/{uuid.uuid4()}"
    run.uploads = {
        name: [file.name for file in own] if len(own) > 1 else own[0].name
        for name, own in files.items()
    }
    with provisional(run.folder) as folder:
        for name, places in run.stored_uploads().items():
            for (_, stored), file in zip(places, files[name], strict=True):
                default_storage.save(stored, file)
        with run.locked():
            if run.pk:
                _require_draft(run, former)
                discard(former)
            yield
            folder.keep()


def _require_draft(run: Run, folder: str) -> None:
    if not Run.objects.filter(pk=run.pk, is_draft=True, folder=folder).exists():
        raise InputError(STARTED)


def retry_run(run: Run, by: str) -> None:
    with run.locked():
        if not _has_failed(run):
            raise InputError("Only an analysis that has failed can be tried again.")
        _queue(run)
        run.log(f"Started analysis {run.pk} again.", by)


def _has_failed(run: Run) -> bool:
    return Job.objects.filter(pk=run.job_id or 0, state=Job.State.FAILED).exists()


def _queue(run: Run) -> None:
    """Saves it, with a new job."""
    run.job = None
    run.save()
    _stop(run)
    run.job = enqueue(PREVIEW if run.is_draft else KIND, run.study_id, run=run.pk)
    run.save(update_fields=["job"])


def _stop(run: Run) -> None:
    """A job whose row has gone stops."""
    own = Job.objects.filter(study=run.study_id, kind__in=(KIND, PREVIEW), arguments__run=run.pk)
    own.delete()


def delete_run(run: Run, by: str) -> None:
    with run.locked():
        # Another page may have given a draft other files.
        for current in Run.objects.filter(pk=run.pk):
            current.log(f"Deleted analysis {run.pk}.", by)
            discard(current.folder)
            _stop(current)
            current.delete()


def title_of(run: Run) -> str:
    return analyses()[run.kind].title if run.kind in analyses() else run.kind


def asked_of(run: Run) -> dict[str, str]:
    """What its form was given, by each field's caption, which tells one run from another."""
    kind = analyses().get(run.kind, FurtherAnalysis)
    given = run.values | run.uploads
    asked = {}
    # In the form's order, since a database may store the keys in any.
    for name in dict.fromkeys([*kind.base_fields, *sorted(given)]):
        value = given.get(name)
        if value is not False and as_words(value) and not name.startswith("_"):
            caption = kind.captions.get(name, label_of(name))
            asked[caption] = "yes" if value is True else as_words(value)
    return asked
