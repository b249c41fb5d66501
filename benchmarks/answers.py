"""Storing answers over 32 connections: Earmark against a stock DRF ModelViewSet.

uv run python -m benchmarks.answers
"""

import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.traffic import Traffic, request
from tests.support.installation import Installation, is_healthy
from tests.support.listeners import ApiListener
from tests.support.postgres import Postgres
from tests.support.studies import RATING, write_study
from tests.support.waiting import wait_for

CONNECTIONS = 32
#: A list of 180 trials, answered a window at a time.
REPEATS, WINDOW, BURSTS = 20, 30, 6
BODY = {"answer": 4, "rt_ms": 812, "plays": [1]}


def start_earmark(installation):
    parts = [RATING | {"repeats": REPEATS}]
    study = write_study(installation.folder / "study", parts=parts, listeners=2 * CONNECTIONS)
    installation.run("load", study, "--open")
    installation.serve()
    listeners = [ApiListener(installation.http) for _ in range(CONNECTIONS)]
    return lambda burst: [
        [
            request("PUT", f"/api/v1/listener/answers/{step['id']}", f"Bearer {one.token}", BODY)
            for step in one.steps()[:WINDOW]
        ]
        for one in listeners
    ]


def start_stock(installation):
    command = [sys.executable, "-m", "benchmarks.stock_drf", installation.port, CONNECTIONS]
    process = subprocess.Popen(list(map(str, command)), env=installation.environment)
    installation.processes.append(process)
    wait_for(lambda: is_healthy(installation.origin))
    return lambda burst: [
        [
            request("POST", "/answers/", f"Token token-{number}", BODY | {"step": step})
            for step in range(burst * WINDOW, (burst + 1) * WINDOW)
        ]
        for number in range(CONNECTIONS)
    ]


def measure(postgres):
    """In alternating bursts, so that both meet the same machine. The first only warms up."""
    with ExitStack() as stack:
        servers = []
        for start in (start_earmark, start_stock):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = postgres.new_database() if postgres else ""
            installation = stack.enter_context(closing(Installation(folder, DATABASE_URL=url)))
            servers.append((installation.port, start(installation), Traffic()))
        for burst in range(BURSTS):
            for port, requests, traffic in servers:
                (traffic if burst else Traffic()).burst(port, requests(burst))
    return [traffic for *_, traffic in servers]


if __name__ == "__main__":
    with Postgres() as postgres:
        for name, server in {"SQLite": None, "PostgreSQL": postgres}.items():
            ours, stock = measure(server)
            print(
                f"{name}: Earmark {ours.rate:,.0f} a second (p99 {ours.p99_ms:.0f} ms), stock "
                f"{stock.rate:,.0f} (p99 {stock.p99_ms:.0f} ms): {ours.rate / stock.rate:.1f} times"
            )
