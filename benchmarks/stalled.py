"""Answers' waits with and without 500 stalled connections, with no proxy in front.

    uv run python -m benchmarks.stalled

Loopback only. It fails if the p99 beside the stalled connections is over 100 ms.
"""

import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmarks.answers import BURSTS, start_earmark
from benchmarks.traffic import Traffic
from earmark.server import allow_many_connections
from tests.support.installation import Installation
from tests.support.operating import set_up
from tests.support.stalling import Stalls

STALLED, MOST_MS = 500, 100


def megabytes(installation):
    children = psutil.Process(installation.processes[0].pid).children()
    return max(one.memory_info().rss for one in children) / 1e6


def main():
    allow_many_connections()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        installation = stack.enter_context(closing(Installation(folder)))
        token = set_up(installation)
        requests = start_earmark(installation, stack)
        stalls = stack.enter_context(closing(Stalls(installation, token)))
        Traffic().burst(installation.port, requests(0))
        for count in (0, STALLED):
            stalls.start(count)
            traffic = Traffic()
            for burst in range((BURSTS - 1) // 2):
                traffic.burst(installation.port, requests(burst))
            print(
                f"{count} stalled: {traffic.rate:,.0f} answers a second, "
                f"p99 {traffic.p99_ms:.0f} ms, {megabytes(installation):.0f} MB"
            )
    return int(traffic.p99_ms > MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
