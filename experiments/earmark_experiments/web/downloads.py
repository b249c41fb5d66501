"""Sends exports and clips, from the admin and the API alike."""

from mimetypes import guess_type
from pathlib import PurePosixPath

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from earmark_experiments.apps.studies.chunks import stored_content
from earmark_experiments.services.exports.files import Export
from earmark_experiments.web.ranges import begun, ranged_reply

#: A report holds users' text, so it gets no script and no share in the admin's origin.
_INERT = "sandbox; default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'"


def stored_download(request: HttpRequest, stored: str, name: str) -> StreamingHttpResponse:
    response = ranged_reply(request, stored_content(stored), "audio/flac")
    response["Content-Disposition"] = content_disposition_header(False, name) or ""
    return response


def as_download(export: Export, *, for_script: bool = False) -> StreamingHttpResponse:
    """A person who downloads a table will most likely open it in Excel."""
    export = export if for_script else export.for_excel()
    path = PurePosixPath(export.file_name)
    kind = guess_type(path.name)[0] or "application/octet-stream"
    disposition = content_disposition_header(path.suffix != ".html", path.name)
    length = {} if export.size is None else {"Content-Length": str(export.size)}
    return StreamingHttpResponse(
        begun(export.chunks),
        content_type=f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
        headers={"Content-Disposition": disposition, "Content-Security-Policy": _INERT, **length},
    )
