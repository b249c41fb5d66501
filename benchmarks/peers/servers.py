"""The servers that Earmark is timed against. Each `start` gives the requests of any burst."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil

from benchmarks.traffic import request
from tests.support.waiting import wait_for

CONNECTIONS, WINDOW = 32, 30
#: The slower peers get shorter bursts.
FEW = 2
BODY = {"answer": 4, "rt_ms": 812, "plays": [1]}
HERE = Path(__file__).parent


class UnavailableError(Exception):
    pass


def start_stock(installation, stack):
    command = [sys.executable, "-m", "benchmarks.stock_drf", installation.port, CONNECTIONS]
    _serve(installation, stack, command, HERE.parent.parent)
    return lambda burst: [
        [
            request("POST", "/answers/", f"Token token-{number}", BODY | {"step": step})
            for step in range(burst * WINDOW, (burst + 1) * WINDOW)
        ]
        for number in range(CONNECTIONS)
    ]


def start_otree(installation, stack):
    """An answer is a posted form, and the page that it redirects to."""
    project = shutil.copytree(HERE / "otree_project", installation.folder / "project")
    (project / "_static").mkdir()
    environment, http = installation.environment, installation.http
    environment["OTREE_PRODUCTION"] = "1"
    environment["DATABASE_URL"] = environment["DATABASE_URL"] or "sqlite:///db.sqlite3"
    run = _environment_with("otree==6.0.15", "psycopg2-binary")
    address = f"127.0.0.1:{installation.port}"
    _serve(installation, stack, [*run, "otree", "prodserver1of2", address], project)
    asked = {"session_config_name": "mos", "num_participants": CONNECTIONS}
    session = http.post("/api/sessions", json=asked).json()["code"]
    codes = [
        p["code"] for p in http.post(f"/api/get_session/{session}", json={}).json()["participants"]
    ]

    def requests(burst):
        first = 1 + burst * FEW
        for code in codes:
            page = http.get(f"/InitializeParticipant/{code}", follow_redirects=True)
            assert page.url.path.endswith(f"/Trial/{first}"), "an answer was not stored"
        return [
            [_form(f"/p/{code}/mos/Trial/{first + n}", answer=4, rt_ms=812) for n in range(FEW)]
            for code in codes
        ]

    return requests


def start_pymushra(installation, stack):
    """On Earmark's web server, with one thread, as its store needs. Emptied before each burst."""
    shutil.copy(HERE / "pymushra_app.py", installation.folder)
    options = ["--interface", "wsgi", "--blocking-threads", 1, "--backpressure", 64]
    options += ["--host", "127.0.0.1", "--port", installation.port]
    command = [*_environment_with("pymushra==0.5", "granian"), "granian", *options]
    _serve(installation, stack, [*command, "pymushra_app:app"], installation.folder)
    trial = {"testId": "mos", "id": "1", "type": "likert_single_stimulus", "responses": [BODY]}
    session = {"testId": "mos", "config": "mos.yaml", "trials": [trial]}
    session["participant"] = {"name": [], "response": []}

    def requests(burst):
        if burst:
            stored = json.loads((installation.folder / "answers.json").read_text())
            assert len(stored["mos"]) == CONNECTIONS * FEW, "an answer was not stored"
            installation.http.get("/admin/delete/mos/")
        return [[_form("/collect", sessionJSON=json.dumps(session))] * FEW] * CONNECTIONS

    return requests


def _form(path, **fields):
    text = urlencode(fields)
    return (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(text)}\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\n\r\n{text}"
    ).encode()


def _environment_with(*packages):
    """The start of a command that runs in an environment of its own."""
    run = ["uv", "run", "--isolated", "--no-project", "--python", sys.executable]
    run += [f"--with={package}" for package in packages]
    if (done := subprocess.run([*run, "python", "-V"], capture_output=True, text=True)).returncode:
        raise UnavailableError(done.stderr.strip())
    return run


def _serve(installation, stack, command, folder):
    with installation.log.open("a") as log:
        process = psutil.Popen(
            list(map(str, command)),
            env=installation.environment,
            cwd=folder,
            stdout=log,
            stderr=log,
        )
    stack.callback(_stop, process)

    def answers():
        assert process.poll() is None, installation.log.read_text()
        with suppress(httpx.TransportError):
            return installation.http.get("/healthz")

    wait_for(answers)


def _stop(process):
    with suppress(psutil.NoSuchProcess):
        for one in [process, *process.children(recursive=True)]:
            one.kill()
    process.communicate()
