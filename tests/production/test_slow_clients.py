"""A real server, with clients that stall."""

import socket
import subprocess
import sys
from contextlib import closing

import httpx
import psutil
import pytest

from tests.support.installation import is_healthy
from tests.support.listeners import ApiListener
from tests.support.operating import Api, set_up
from tests.support.stalling import Stalls, connect, head
from tests.support.studies import grid, write_study
from tests.support.waiting import free_port, wait_for

IMPATIENT_SERVER = """
import sys
from granian.http import HTTP1Settings
from earmark.server import web_server
soon = {"interface": "asginl", "http1_settings": HTTP1Settings(header_read_timeout=300)}
web_server("earmark.asgi:application", "127.0.0.1", int(sys.argv[1]), **soon).serve()
"""


@pytest.fixture(scope="module")
def stalls(new_installation):
    installation = new_installation(EARMARK_WEB_PROCESSES="1")
    token = set_up(installation, study={})
    installation.serve()
    return Stalls(installation, token)


def web_process(installation):
    def holds_a_connection(process):
        return any(
            one.laddr.port == installation.port for one in process.net_connections() if one.raddr
        )

    installation.http.get("/healthz")
    return next(
        filter(holds_a_connection, psutil.Process(installation.processes[0].pid).children())
    )


def test_stalled_clients_of_every_kind_hold_up_nobody_and_hold_no_clip_in_memory(stalls):
    installation = stalls.installation
    web, size = web_process(installation), len(installation.http.get(stalls.clip).content)
    before = web.memory_info().rss
    with closing(stalls):
        stalls.start(20 * len(stalls.kinds()))
        ApiListener(installation.http).finish()
        assert len(Api(installation, stalls.token).rows("study")) == 9
        assert installation.http.get("/healthz").status_code == 200
        assert len(installation.http.get(stalls.clip).content) == size
        # Held whole, the 40 downloads would take five times as much.
        assert web.memory_info().rss - before < 8 * size
    wait_for(lambda: not [one for one in web.open_files() if one.path.endswith((".flac", ".wav"))])
    assert "Traceback" not in installation.log.read_text()


def test_a_take_that_is_cut_short_is_not_stored(stalls):
    with connect(stalls.installation.port, stalls.kinds()["half a take"]) as client:
        client.shutdown(1)
        assert not client.recv(100).startswith(b"HTTP/1.1 200")
    assert len(stalls.speaker.steps()) == 1


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("POST", "/api/v1/studies", b"401"), ("POST", "/admin/new/", b"413"), ("PUT", None, b"413")],
)
def test_a_large_body_that_would_be_refused_is_not_waited_for(stalls, method, path, status):
    upload = {"Content_Type": "multipart/form-data; boundary=b", "Content_Length": 10**10}
    speaker = {} if path else stalls.speaker.headers
    with connect(
        stalls.installation.port, head(method, path or stalls.take, **upload, **speaker)
    ) as c:
        assert c.recv(12) == b"HTTP/1.1 " + status


def test_a_download_that_fails_halfway_does_not_pass_for_whole(stalls):
    home, headers = stalls.installation.home, {"Authorization": f"Bearer {stalls.token}"}
    rows = grid()[:2]
    study = write_study(stalls.installation.folder / "two", slug="two", rows=rows, seconds=20)
    before = set(home.rglob("sources/*"))
    stalls.installation.run("load", study)
    max(set(home.rglob("sources/*")) - before).unlink()
    with pytest.raises(httpx.RemoteProtocolError):
        stalls.installation.http.get("/api/v1/studies/two/files/study.zip", headers=headers)


def test_a_client_that_never_sends_a_byte_is_disconnected(stalls):
    port = free_port()
    environment = stalls.installation.environment | {"DJANGO_SETTINGS_MODULE": "earmark.settings"}
    server = subprocess.Popen([sys.executable, "-c", IMPATIENT_SERVER, str(port)], env=environment)
    stalls.installation.processes.append(server)
    wait_for(lambda: is_healthy(f"http://127.0.0.1:{port}"))
    with socket.create_connection(("127.0.0.1", port), timeout=10) as silent:
        assert silent.recv(1) == b""
