"""An administrator's hands on a real installation."""

import csv
import io
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psycopg

from tests.support.installation import is_healthy
from tests.support.studies import grid, write_study
from tests.support.waiting import wait_for

PASSWORD = "only for these tests"
#: A study in which listeners type.
TYPING = {
    "rows": grid(system=["a", "b"], sentence=["s1", "s2"], text=["Hello there"]),
    "parts": [{"name": "words", "paradigm": "transcription", "truth": "text"}],
}
_COMMANDS = """
import json, sys
from earmark.cli import main
for arguments in json.loads(sys.argv[1]):
    main(arguments, standalone_mode=False)
"""


def run_all(installation, *commands):
    """In one process, since starting each takes seconds. Returns what they print."""
    command = [sys.executable, "-P", "-c", _COMMANDS, json.dumps(commands, default=str)]
    done = subprocess.run(
        command,
        env=installation.environment,
        cwd=installation.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def set_up(installation, **studies):
    """Makes an account, and opens a study for each slug's keys. Returns the account's token."""
    loads = [
        ["load", write_study(installation.folder / slug, slug=slug, **keys), "--open"]
        for slug, keys in studies.items()
    ]
    account = ["account", "ada", "--password", PASSWORD]
    return run_all(installation, account, *loads, ["token", "ada"]).split()[-1]


def files_in(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def marks_in(folder, marks):
    """Those of these texts that any file holds, zipped or not."""
    contents = []
    for path in Path(folder).rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            contents.append(path.read_bytes())
            if path.suffix == ".zip":
                with zipfile.ZipFile(path) as archive:
                    contents += map(archive.read, archive.namelist())
    return {mark for mark in marks if any(mark.encode() in content for content in contents)}


def await_ready(installation, server):
    wait_for(lambda: server.poll() is not None or is_healthy(installation.origin))
    assert server.poll() is None, installation.log.read_text()


class Api:
    def __init__(self, installation, token):
        self.token, self.origin = token, installation.origin

    def ask(self, method, path, **keys):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{self.origin}/api/v1/studies{path}"
        reply = httpx.request(method, url, headers=headers, timeout=90, **keys)
        assert reply.is_success, reply.text
        return reply

    def close(self, slug):
        self.ask("POST", f"/{slug}/close")

    def rows(self, slug, name="responses.csv"):
        return list(csv.DictReader(io.StringIO(self.ask("GET", f"/{slug}/files/{name}").text)))

    def await_report(self, slug):
        def is_ready():
            report = self.ask("GET", f"/{slug}/report").json()
            assert report["state"] != "failed", report
            return report["state"] == "ready"

        wait_for(is_ready, 180)


def connect(installation):
    if url := installation.environment.get("DATABASE_URL"):
        return closing(psycopg.connect(url))
    return closing(sqlite3.connect(installation.home / "earmark.sqlite3", timeout=60))


def query(installation, sql):
    with connect(installation) as connection:
        return connection.execute(sql).fetchall()


def report_jobs(installation, slug):
    """The state and the attempts of each. Unlike asking the API, this queues none."""
    return query(
        installation,
        "SELECT j.state, attempts FROM jobs_job j JOIN studies_study s ON s.id = study_id "
        f"WHERE slug = '{slug}' AND kind = 'report' ORDER BY j.id",
    )


def log_in(client):
    """To the admin, with the origin that a browser would send."""
    client.get("/admin/login/")
    form = {"username": "ada", "password": PASSWORD}
    form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
    origin = str(client.base_url).rstrip("/")
    return client.post("/admin/login/", data=form, headers={"Origin": origin})
