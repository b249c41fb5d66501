"""Streams stored files, with `Range`, so that a broken download goes on where it stopped."""

import re
from collections.abc import Iterator

from django.http import HttpRequest, StreamingHttpResponse

from earmark_experiments.apps.studies.chunks import Content

_ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))")


def ranged_reply(request: HttpRequest, content: Content, kind: str) -> StreamingHttpResponse:
    """It has no ETag or date, since either could tell that two clips are the same."""
    headers, status, span = {"Accept-Ranges": "bytes"}, 200, range(content.size)
    if (asked := _asked_for(request, content.size)) is not None:
        span, given = asked, f"{asked.start}-{asked.stop - 1}" if asked else "*"
        headers["Content-Range"], status = f"bytes {given}/{content.size}", 206 if span else 416
    headers["Content-Length"] = str(len(span))
    return StreamingHttpResponse(begun(_within(content, span)), kind, status, headers=headers)


def begun(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The same chunks, with the first read now, while its failure can still change the status."""

    def again(first: bytes) -> Iterator[bytes]:
        yield first
        yield from chunks

    return again(next(chunks, b""))


def _within(content: Content, span: range) -> Iterator[bytes]:
    left = len(span)
    for chunk in content.chunks_from(span.start) if span else ():
        yield chunk[:left]
        if (left := left - len(chunk)) <= 0:
            return


def _asked_for(request: HttpRequest, size: int) -> range | None:
    """None for the whole, which HTTP allows as the answer to any header that is not one range."""
    match = _ONE_RANGE.fullmatch(request.META.get("HTTP_RANGE", ""))
    if not match or "HTTP_IF_RANGE" in request.META:
        return None
    first, last, tail = match.groups()
    if tail:
        return range(max(0, size - int(tail)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last or size) + 1, size))
