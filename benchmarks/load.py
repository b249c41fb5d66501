"""A panel's launch: 1,000 listeners arrive within 10 seconds, and each finishes a list.

uv run python -m benchmarks.load

Each has a connection of its own, opens the page, and fetches and sits through every clip. The
first error ends the run. Loopback only.
"""

import asyncio
import json
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import quantiles

import numpy as np
import soundfile

from benchmarks.traffic import exchange, request
from earmark.server import allow_many_connections
from tests.support.installation import Installation, read_csv
from tests.support.postgres import Postgres
from tests.support.studies import RATE, RATING, grid, write_study

LISTENERS, ARRIVAL_SECONDS = 1000, 10
SYSTEMS, SENTENCES, CLIP_SECONDS = 10, 20, 3
MOST_SECONDS = 900


def load_study(installation):
    rows = grid(
        system=[f"v{n}" for n in range(SYSTEMS)], sentence=[f"s{n}" for n in range(SENTENCES)]
    )
    square = {"type": "latin-square", "condition": "system", "item": "sentence"}
    folder = installation.folder / "study"
    path = write_study(folder, rows=rows, listeners=LISTENERS, parts=[RATING | {"design": square}])
    random = np.random.default_rng(0)
    for row in rows:
        # Noise, which FLAC shrinks no more than it does speech.
        soundfile.write(folder / row["file"], random.normal(0, 0.05, CLIP_SECONDS * RATE), RATE)
    installation.run("load", path, "--open")


async def listen(number, port, waits, acknowledged):
    await asyncio.sleep(ARRIVAL_SECONDS * number / LISTENERS)
    connection = await asyncio.open_connection("127.0.0.1", port)
    token, name = "none", f"p{number}"

    async def call(kind, method, path, body=None):
        start = time.perf_counter()
        reply = await exchange(connection, request(method, path, f"Bearer {token}", body))
        waits[kind].append(time.perf_counter() - start)
        return reply

    await call("page", "GET", "/s/study/")
    body = {"participant": name, "consent": True}
    token = json.loads(await call("join", "POST", "/api/v1/studies/study/listeners", body))["token"]
    while steps := json.loads(await call("steps", "GET", "/api/v1/listener"))["steps"]:
        for step in steps:
            assert (await call("audio", "GET", step["audio"][0])).startswith(b"fLaC")
            await asyncio.sleep(CLIP_SECONDS)
            answer = 1 + (number + step["position"]) % 5
            await call(
                "answer", "PUT", f"/api/v1/listener/answers/{step['id']}", {"answer": answer}
            )
            acknowledged.append((name, step["position"], answer))
    connection[1].close()


async def launch(port):
    waits, acknowledged = defaultdict(list), []
    everyone = (listen(number, port, waits, acknowledged) for number in range(LISTENERS))
    await asyncio.wait_for(asyncio.gather(*everyone), MOST_SECONDS)
    return waits, acknowledged


def require_whole_design(out, acknowledged):
    rows, listeners = read_csv(out / "responses.csv"), read_csv(out / "listeners.csv")
    stored = [(row["participant"], int(row["position"]), int(row["answer"])) for row in rows]
    assert sorted(stored) == sorted(acknowledged)
    assert Counter(row["state"] for row in listeners) == {"finished": LISTENERS}
    assert len({row["list"] for row in listeners}) == LISTENERS
    heard = Counter(row["stimulus"] for row in rows)
    assert list(heard.values()) == [LISTENERS // SYSTEMS] * SYSTEMS * SENTENCES


def measure(name, url):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder), DATABASE_URL=url, REDIS_URL="")) as installation,
    ):
        load_study(installation)
        installation.serve()
        start = time.perf_counter()
        waits, acknowledged = asyncio.run(launch(installation.port))
        seconds = time.perf_counter() - start
        require_whole_design(installation.export("study"), acknowledged)
        assert "ERROR" not in (log := installation.log.read_text()), log
    print(
        f"{name}: {LISTENERS:,} listeners gave {len(acknowledged):,} answers in {seconds:.0f} s "
        f"({ARRIVAL_SECONDS + SENTENCES * CLIP_SECONDS} s with no waiting). No error, whole design."
    )
    for kind, times in waits.items():
        cuts = quantiles(times, n=100)
        print(f"  {kind:<7} median {1000 * cuts[49]:6,.0f} ms, p99 {1000 * cuts[98]:6,.0f} ms")


if __name__ == "__main__":
    allow_many_connections()
    measure("SQLite", "")
    with Postgres() as postgres:
        measure("PostgreSQL", postgres.new_database())
