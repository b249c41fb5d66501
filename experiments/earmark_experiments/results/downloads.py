"""Streams a study's tables and its reports' files, to the admin and the API alike."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from mimetypes import guess_type
from pathlib import PurePosixPath

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from earmark_analysis.tables.writing import csv_chunks
from earmark_experiments.analyses.models import Run
from earmark_experiments.results.collected import stored_results
from earmark_experiments.results.reports import require_report
from earmark_experiments.results.takes import all_takes, records, zipped_takes
from earmark_experiments.results.writing import TABLES
from earmark_experiments.stimuli.fetching import Layout
from earmark_experiments.studies.models import Study
from earmark_experiments.studies.packing import packed_study

#: The name under which all of a report's files come together.
WHOLE = "report.zip"
#: The study file with its stimuli.
STUDY = "study.zip"
STIMULI = "stimuli.csv"
TAKES = "takes.zip"
CHUNK_BYTES = 1 << 18
#: A report holds users' text, so it gets no script and no share in the admin's origin.
_INERT = "sandbox; default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'"


def raw_downloads(study: Study) -> list[str]:
    return [*TABLES, TAKES] if records(study) else list(TABLES)


def study_download(study: Study, name: str, by: str) -> StreamingHttpResponse:
    """A table of raw data, the study itself, or a file of its report, unless that is stale."""
    if name in TABLES and study.stimuli.exists():
        table = TABLES[name](stored_results(study))
        response = download(map(str.encode, csv_chunks(table.columns, table.rows)), name)
    elif name == STIMULI:
        layout = Layout.of(study)
        response = download(map(str.encode, csv_chunks(layout.columns, layout.rows())), name)
    elif name == TAKES and records(study):
        response = download(zipped_takes(all_takes(study)), name)
    elif name == STUDY:
        response = download(packed_study(study), f"{study.slug}.zip")
    elif not name.startswith(("report.", "results.", "clips.", "tables/", "figures/")):
        raise Http404
    else:
        response = archive_download(require_report(study).archive, name)
    study.events.create(by=by, text=f"Exported {name}.")
    return response


def run_download(run: Run, name: str, by: str) -> StreamingHttpResponse:
    if not run.archive:
        raise Http404
    response = archive_download(run.archive, name)
    run.study.events.create(by=by, text=f"Exported {name} of analysis {run.pk}.")
    return response


def archive_download(archive: str, name: str) -> StreamingHttpResponse:
    if name == WHOLE:
        return stored_download(archive, name)
    if name not in archive_names(archive):
        raise Http404
    return download(_member(archive, name), name)


def stored_download(stored: str, name: str) -> StreamingHttpResponse:
    response = FileResponse(default_storage.open(stored), filename=name)
    response.block_size = CHUNK_BYTES
    return response


def archive_names(archive: str) -> list[str]:
    with opened(archive) as files:
        return sorted(name for name in files.namelist() if not name.endswith("/"))


def download(chunks: Iterator[bytes], name: str) -> StreamingHttpResponse:
    path = PurePosixPath(name)
    kind = guess_type(name)[0] or "application/octet-stream"
    disposition = content_disposition_header(path.suffix != ".html", path.name)
    return StreamingHttpResponse(
        chunks,
        content_type=f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
        headers={"Content-Disposition": disposition, "Content-Security-Policy": _INERT},
    )


@contextmanager
def opened(archive: str) -> Iterator[zipfile.ZipFile]:
    with default_storage.open(archive) as file, zipfile.ZipFile(file) as files:
        yield files


def _member(archive: str, name: str) -> Iterator[bytes]:
    with opened(archive) as files, files.open(name) as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
