"""Through a running server: the player's calls, the admin and the API. The cost is the server's."""

import time
from contextlib import closing
from functools import partial

from benchmarks.wide.answers import PER_LISTENER
from benchmarks.wide.commands import finish_study
from benchmarks.wide.measuring import cost_to
from tests.support.experimenters import zipped
from tests.support.listeners import ApiListener, join
from tests.support.waiting import wait_for

ADMIN, API = "/admin/studies/study/", "/api/v1/studies/study"
PAGES = ["stimuli", "design", "design/parts/1", "check", "listeners", "listeners/1", "log"]
ENDPOINTS = ["protocol", "stimuli", "coverage", "check", "listeners", "listeners/1/answers"]


def get(path, site, repeats=5):
    """After one request that warms the server up."""
    server = site.server
    site.http.get(path).raise_for_status()
    return cost_to(server, lambda: site.http.get(path).raise_for_status(), repeats)


def download(path, site):
    return cost_to(site.server, lambda: site.http.get(path).raise_for_status())


def arrive(site):
    server = site.server
    ApiListener(site.http)
    return cost_to(server, lambda: ApiListener(site.http).steps(), 10)


def trial(site):
    server, listener = site.server, ApiListener(site.http)
    steps = listener.steps()[:20]

    def hear_and_answer():
        step = steps.pop(0)
        site.http.get(step["audio"][0]).raise_for_status()
        listener.answer(step)

    return cost_to(server, hear_and_answer, len(steps))


def next_round(site):
    """From a round's last answer until an arrival gets a list of the next."""
    with closing(site.beside("cascade")) as new:
        keys = {"rounds": {"part": "mos", "keep": [10]}, "per_listener": PER_LISTENER}
        finish_study(new, site.listeners, spare=1, screening={"too_fast": "ignore"}, **keys)
        server = new.serve_at_rest()
        ApiListener(new.http).finish()
        return cost_to(server, lambda: wait_for(lambda: join(new.http).status_code == 201, 300))


def exclude_and_restore(site):
    server, path = site.server, f"{API}/listeners/2/exclusion"

    def both():
        site.http.put(path, json={"reason": "a test"}).raise_for_status()
        site.http.delete(path).raise_for_status()

    return cost_to(server, both, 5)


def preview(site):
    server = site.server
    return cost_to(
        server, lambda: site.http.post(f"{API}/previews", json={"list": 1}).json()["link"]
    )


def run_analysis(kind, fields, site):
    def start_and_wait():
        run = site.http.post(f"{API}/analyses/{kind}", json=fields).raise_for_status().json()
        _wait(site, "done", lambda: site.http.get(f"{API}/runs/{run['id']}").json()["job"])

    return cost_to(site.server, start_and_wait)


def upload(site):
    server, files = site.server, {"files": zipped(site.study_file.parent)}

    def send_and_wait():
        site.http.post("/api/v1/studies", data={"title": "upload"}, files=files).raise_for_status()
        _wait(site, "done", lambda: site.http.get("/api/v1/studies/upload").json()["audio"])

    return cost_to(server, send_and_wait)


def _wait(site, wanted, ask):
    while (state := ask()["state"]) != wanted:
        assert state != "failed", site.log.read_text()
        time.sleep(0.2)


def close_and_wait(site):
    site.http.post(f"{API}/close").raise_for_status()
    _wait(site, "ready", lambda: site.http.get(f"{API}/report").json())


def after_closing(path, site):
    assert site.server
    close_and_wait(site)
    return get(path, site)


CASES = {
    "player page": partial(get, "/s/study/"),
    "player join, and first steps": arrive,
    "player audio, and answer": trial,
    "player wait for the next round": next_round,
    "admin studies": partial(get, "/admin/"),
    "admin overview": partial(get, ADMIN),
    **{f"admin {page}": partial(get, f"{ADMIN}{page}/") for page in PAGES},
    "admin study.zip": partial(download, f"{ADMIN}study.zip"),
    "api studies": partial(get, "/api/v1/studies"),
    "api study": partial(get, API),
    **{f"api {name}": partial(get, f"{API}/{name}") for name in ENDPOINTS},
    "api responses.csv": partial(download, f"{API}/files/responses.csv"),
    "api exclude, and restore": exclude_and_restore,
    "api preview": preview,
    "api rehearsal, until its report": partial(run_analysis, "rehearsal", {}),
    "api power, until its report": partial(run_analysis, "power", {"difference": 0.2}),
    "api upload, until the audio is ready": upload,
    # These come last, since they close the study.
    "api close, until the report is ready": lambda s: cost_to(s.server, lambda: close_and_wait(s)),
    "api report/clips": partial(after_closing, f"{API}/report/clips"),
    "admin report": partial(after_closing, f"{ADMIN}report/"),
    "admin report.html": partial(after_closing, f"{ADMIN}report.html"),
}
