"""Earmark as a user runs it: real commands and a real server, in a home of their own."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.waiting import free_port, wait_for

EARMARK = [sys.executable, "-P", "-m", "earmark"]


def read_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_healthy(origin):
    try:
        return httpx.get(f"{origin}/healthz").status_code == 200
    except httpx.TransportError:
        return False


class Installation:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.home = folder / "home"
        self.environment = os.environ | {"EARMARK_HOME": str(self.home)} | environment
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.origin, timeout=60)
        self.log = folder / "log.txt"
        self.processes = []

    def run(self, *arguments, status=0):
        command = [*EARMARK, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [*EARMARK, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, command="serve"):
        server = self.start(command, "--port", self.port)
        wait_for(lambda: server.poll() is not None or is_healthy(self.origin))
        assert server.poll() is None, self.log.read_text()
        return server

    def export(self, slug):
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.run("export", slug, "--out", out)
        return out

    def close(self):
        self.http.close()
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
