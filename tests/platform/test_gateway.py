"""The gateway by itself, with a small WSGI application in Django's place."""

import asyncio
import itertools
import json
import threading

import pytest

from earmark.gateway import bodies, replies
from earmark.gateway.application import MOST_BYTES_UNASKED, Gateway
from earmark.gateway.messages import PIECE_BYTES
from earmark.gateway.pool import Pool

POOL = Pool(1)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for module in (bodies, replies):
        monkeypatch.setattr(module, "IDLE_SECONDS", 0.01)


def ask(
    django, *pieces, length=None, headers=(), takes=100, path=b"/", leaves=False, chunked=False
):
    """The client sends `pieces`, takes so many messages, and then stalls or leaves."""
    length = sum(map(len, pieces)) if length is None else length
    scope = {"method": "PUT", "path": "/", "raw_path": path, "query_string": b"", "scheme": "http"}
    scope |= {"client": ("1", 1), "server": ("2", 2), "http_version": "1.1"}
    scope["headers"] = [(b"content-length", b"%d" % length), *headers]
    if chunked:
        scope["headers"] = [(b"transfer-encoding", b"chunked")]
    waiting, taken = list(pieces), []

    async def receive():
        if not waiting:
            return {"type": "http.disconnect"} if leaves else await asyncio.Future()
        body = waiting.pop(0)
        return {"type": "http.request", "body": body, "more_body": bool(waiting) or not chunked}

    async def send(message):
        if len(taken) == takes:
            await asyncio.Future()
        taken.append(message)

    asyncio.run(Gateway(django, lambda method, path: POOL)(scope, receive, send))
    return taken


def echo(environ, start_response):
    body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
    start_response("200 OK", [])
    return [body]


@pytest.mark.parametrize("size", [0, 1, MOST_BYTES_UNASKED, 3 * PIECE_BYTES + 1])
def test_a_body_arrives_whole_and_in_order(size):
    body = bytes(number % 251 for number in range(size))
    _, *sent = ask(echo, *(body[start : start + 70_000] for start in range(0, size, 70_000)))
    assert b"".join(message["body"] for message in sent) == body
    assert not sent[-1]["more_body"]


@pytest.mark.parametrize("length", [10, 10 * MOST_BYTES_UNASKED])
def test_a_client_that_stops_sending_is_told_to_try_again(length):
    head, body = ask(echo, b"half", length=length)
    assert (head["status"], json.loads(body["body"])["code"]) == (503, "incomplete")
    assert (b"connection", b"close") in head["headers"]


@pytest.mark.parametrize(
    ("pieces", "status"), [([b"{}"], 411), ([b"", b"{}"], 411), ([b"", b""], 200), ([], 503)]
)
def test_a_chunked_body_is_never_taken_for_an_empty_one(pieces, status):
    def accept(environ, start_response):
        start_response("200 OK", [])
        return []

    assert ask(accept, *pieces, chunked=True)[0]["status"] == status


def test_an_upload_that_finds_no_room_is_told_to_try_again(monkeypatch):
    monkeypatch.setattr(
        "earmark.gateway.application.TemporaryFile",
        lambda: open("/dev/full", "wb"),  # noqa: PTH123, SIM115
    )
    head, body = ask(echo, bytes(2 * MOST_BYTES_UNASKED))
    assert (head["status"], json.loads(body["body"])["code"]) == (503, "unavailable")


def test_a_download_that_nobody_takes_is_given_up_without_its_end():
    made, closed_in = [], []

    def endless(environ, start_response):
        start_response("200 OK", [])
        try:
            while True:
                made.append(1)
                yield bytes(PIECE_BYTES)
        finally:
            closed_in.append(threading.current_thread())

    _, *sent = ask(endless, takes=3)
    assert [message["more_body"] for message in sent] == [True, True]
    assert len(made) == 3
    assert len(closed_in) == 1
    assert closed_in != [threading.current_thread()]


def test_a_download_is_not_made_for_a_client_that_has_left():
    def long(environ, start_response):
        start_response("200 OK", [])
        return itertools.repeat(bytes(PIECE_BYTES), 50)

    assert [len(ask(long, leaves=leaves)) for leaves in (False, True)] == [52, 2]


def test_headers_and_paths_reach_django_as_wsgi_defines_them():
    seen = {}

    def note(environ, start_response):
        seen.update(environ)
        return echo(environ, start_response)

    forwarded = [(b"x-forwarded-for", b"a"), (b"x_forwarded_for", b"b"), (b"x-forwarded-for", b"c")]
    ask(note, headers=[*forwarded, (b"cookie", b"a=1"), (b"cookie", b"b=2")], path=b"/%C3%A4")
    assert (seen["HTTP_X_FORWARDED_FOR"], seen["HTTP_COOKIE"]) == ("a,c", "a=1; b=2")
    assert seen["PATH_INFO"].encode("latin-1").decode() == "/ä"
