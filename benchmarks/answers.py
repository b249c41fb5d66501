"""Storing answers over 32 connections, against a stock DRF ModelViewSet, oTree and pymushra.

uv run python -m benchmarks.answers

The first run fetches oTree and pymushra, each into an environment of its own. Loopback only.
"""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.peers import servers
from benchmarks.peers.servers import BODY, CONNECTIONS, WINDOW
from benchmarks.stored import add_answers, write_rating_study
from benchmarks.traffic import Traffic, request
from tests.support.installation import Installation
from tests.support.listeners import ApiListener
from tests.support.postgres import Postgres
from tests.support.studies import RATING, write_study

#: A list of 270 trials, answered a window at a time. Nobody finishes.
REPEATS, BURSTS = 30, 8


def start_earmark(installation, stack):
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


def start_with_a_million(installation, stack):
    # One list stays free, or the study would close and its report be written meanwhile.
    sizes = {"systems": 50, "sentences": 20, "listeners": 1001, "per_listener": 1000}
    installation.run("load", write_rating_study(installation.folder, "earlier", **sizes), "--open")
    add_answers(installation, "earlier", 1000)
    return start_earmark(installation, stack)


#: Each with how many times its rate Earmark's should be.
OTHERS = {
    "stock DRF": (servers.start_stock, 2),
    "oTree": (servers.start_otree, 15),
    "pymushra, empty": (servers.start_pymushra, 3),
}
EMPTY, FULL = "Earmark", "Earmark, a million stored"
STARTS = {EMPTY: start_earmark, FULL: start_with_a_million}
STARTS |= {name: start for name, (start, _) in OTHERS.items()}


def measure(postgres):
    """In alternating bursts, so that all meet the same machine. The first only warms up."""
    running = {}
    with ExitStack() as stack:
        for name, start in STARTS.items():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = postgres.new_database() if postgres else ""
            installation = stack.enter_context(closing(Installation(folder, DATABASE_URL=url)))
            try:
                running[name] = (installation.port, start(installation, stack), Traffic())
            except servers.UnavailableError as error:
                print(f"  {name} could not be installed, and is left out: {error}")
        for burst in range(BURSTS):
            for port, requests, traffic in running.values():
                (traffic if burst else Traffic()).burst(port, requests(burst))
    return {name: traffic for name, (*_, traffic) in running.items()}


def show(found):
    ours = found[EMPTY]
    for name, one in found.items():
        line = f"  {name:<26}{one.rate:6,.0f} a second, p99 {one.p99_ms:4.0f} ms"
        if name == FULL:
            line += f": {one.rate / ours.rate:.0%} of the rate when empty (target 90%)"
        elif name in OTHERS:
            line += (
                f": Earmark {ours.rate / one.rate:.1f} times (target {OTHERS[name][1]}), "
                f"with {ours.p99_ms / one.p99_ms:.2f} of its p99"
            )
        print(line, flush=True)


if __name__ == "__main__":
    print("SQLite")
    show(measure(None))
    print("PostgreSQL (pymushra keeps its file store)")
    with Postgres() as postgres:
        show(measure(postgres))
