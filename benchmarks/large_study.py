"""How long answers wait while a study of 5 million trials is checked, opened and topped up.

uv run python -m benchmarks.large_study [--trials 5000000]

One simulated listener of another study answers 20 times a second throughout.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import psutil

from benchmarks.stored import add_answers, write_rating_study
from tests.support.installation import Installation
from tests.support.listeners import ApiListener

PER_LISTENER, API = 500, "/api/v1/studies/large"


def waits_during(work, http):
    """The result of `work`, and the seconds that each answer took meanwhile."""
    waits, listener, steps = [], ApiListener(http, "other"), []
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work)
        while not result.done():
            while not (steps := steps or listener.steps()):
                listener = ApiListener(http, "other")
            start = time.perf_counter()
            listener.answer(steps.pop(0))
            waits.append(time.perf_counter() - start)
            time.sleep(0.05)
    return result.result(), sorted(waits)


def until_done(http, method, path, **body):
    """The seconds to the first reply, and to the end of any job."""
    start = time.perf_counter()
    reply = http.request(method, API + path, json=body or None).raise_for_status()
    first, under_way = time.perf_counter() - start, reply.status_code == 202
    while under_way:
        time.sleep(1)
        reply = http.get(API + path * (method == "GET")).raise_for_status()
        state = (reply.json()["job" if method == "GET" else "drawing"] or {}).get("state")
        assert state != "failed", reply.text
        under_way = state in ("waiting", "running")
    return first, time.perf_counter() - start


def web_seconds(server):
    """Of the server's own processes, without the worker and its jobs, which have given way."""
    processes = [server, *server.children(recursive=True)]
    return sum(sum(one.cpu_times()[:2]) for one in processes if one.nice() == server.nice())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5_000_000)
    lists = parser.parse_args().trials // PER_LISTENER
    with tempfile.TemporaryDirectory() as name, closing(Installation(Path(name))) as site:
        sizes = {"systems": 20, "sentences": 50, "per_listener": PER_LISTENER}
        site.run("load", write_rating_study(site.folder, "large", listeners=lists - 1, **sizes))
        site.run("load", write_rating_study(site.folder, "other", listeners=100, **sizes), "--open")
        headers = {"Authorization": f"Bearer {add_answers(site, 'other', 1)[0]}"}
        server = psutil.Process(site.serve().pid)
        with httpx.Client(base_url=site.origin, headers=headers, timeout=600) as http:
            for title, work in {
                "At rest": lambda: (time.sleep(10), (0, 10))[1],
                "Checking": lambda: until_done(http, "GET", "/check"),
                "Opening": lambda: until_done(http, "POST", "/open"),
                "Adding a listener": lambda: until_done(
                    http, "POST", "/add-listeners", listeners=1, exact=True
                ),
            }.items():
                before = web_seconds(server)
                (first, whole), waits = waits_during(work, site.http)
                print(
                    f"{title}: a reply in {first:.2f} s, done in {whole:.1f} s, with "
                    f"{web_seconds(server) - before:.1f} s of the web server's processor time. "
                    f"{len(waits)} answers took a median of {waits[len(waits) // 2]:.3f} s, and "
                    f"at worst {waits[-1]:.3f} s",
                    flush=True,
                )


if __name__ == "__main__":
    main()
