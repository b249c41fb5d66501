"""Through a running server: the admin and the API. The cost is the server's."""

import time
import zipfile
from functools import partial

from benchmarks.wide.answers import SYSTEMS
from benchmarks.wide.files import SHAPES, saved_as
from benchmarks.wide.measuring import cost_to
from benchmarks.wide.recruiting import on_prolific

ADMIN, API = "/admin/studies/study/", "/api/v1/studies/study"
UPLOADED = "/api/v1/studies/upload"
PAGES = ["stimuli", "design", "design/parts/1", "check", "listeners", "listeners/1", "log"]
ENDPOINTS = ["protocol", "stimuli", "coverage", "check", "listeners", "listeners/1/answers"]


def get(path, site, repeats=5):
    """After one request that warms the server up."""
    server = site.server
    site.http.get(path).raise_for_status()
    return cost_to(server, lambda: site.http.get(path).raise_for_status(), repeats)


def download(path, site):
    return cost_to(site.server, lambda: site.http.get(path).raise_for_status())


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


def check_anew(site):
    """After a correction, so that nothing is remembered of the check before."""
    server = site.server
    site.http.patch(f"{API}/protocol", json={"title": "Corrected"}).raise_for_status()
    return cost_to(server, lambda: _checked(site))


def _checked(site):
    while site.http.get(f"{API}/check").raise_for_status().status_code == 202:
        time.sleep(0.2)


def run_analysis(kind, site, under=API, **request):
    def start_and_wait():
        reply = site.http.post(f"{under}/analyses/{kind}", **request).raise_for_status()
        run = f"{under}/runs/{reply.json()['id']}"
        _wait(site, "done", lambda: site.http.get(run).json()["job"])

    return cost_to(site.server, start_and_wait)


def analyze_file(site):
    files = {"file": ("wide.csv", (saved_as("a wide table", site) / "wide.csv").read_bytes())}
    options = SHAPES["a wide table"][1]
    return run_analysis("uploaded-answers", site, "/api/v1", data=options, files=files)


def _send_audio(site, folder, path, **fields):
    """As a zip, to the study `upload`."""

    def send_and_wait():
        site.http.post(path, data=fields, files={"files": file}).raise_for_status()
        _wait(site, "done", lambda: site.http.get(UPLOADED).json()["audio"])

    server = site.server
    with zipfile.ZipFile(zipped := site.folder / "upload.zip", "w") as archive:
        for one in sorted(folder.rglob("*.*")):
            archive.write(one, one.relative_to(folder))
    with zipped.open("rb") as file:
        cost = cost_to(server, send_and_wait)
    zipped.unlink()
    return cost


def upload(site):
    if "upload" not in site.kept:
        folder = site.study_file.parent
        site.kept["upload"] = _send_audio(site, folder, "/api/v1/studies", slug="upload")
    return site.kept["upload"]


def add_system(site):
    upload(site)
    added = site.write_system(SYSTEMS, site.folder / "added")
    return _send_audio(site, added.parent, f"{UPLOADED}/stimuli")


def open_upload(site):
    def open_and_wait():
        if site.http.post(f"{UPLOADED}/open").raise_for_status().status_code == 202:
            _wait(site, "done", lambda: site.http.get(UPLOADED).json()["drawing"])

    upload(site)
    return cost_to(site.server, open_and_wait)


def read_prolific(site):
    new = on_prolific(site)
    return cost_to(new.server, lambda: new.http.post(f"{API}/prolific/check").raise_for_status())


def publish(site):
    assert site.server
    close_and_wait(site)
    return run_analysis("publish", site, json={"clips": True})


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
    "api check, until its audit": check_anew,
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
    "api rehearsal, until its report": partial(run_analysis, "rehearsal", json={}),
    "api power, until its report": partial(run_analysis, "power", json={"difference": 0.2}),
    "api upload, until the audio is ready": upload,
    "api upload of one more system": add_system,
    "api open, until it is open": open_upload,
    "api analyze a wide table": analyze_file,
    "api Prolific, reading its submissions": read_prolific,
    "admin Prolific, the Recruit tab": lambda s: get(f"{ADMIN}recruit/", on_prolific(s)),
    "admin Prolific, the review page": lambda s: get(
        f"{ADMIN}recruit/submissions/", on_prolific(s)
    ),
    # These come last, since they close the study.
    "api close, until the report is ready": lambda s: cost_to(s.server, lambda: close_and_wait(s)),
    "api report/clips": partial(after_closing, f"{API}/report/clips"),
    "admin report": partial(after_closing, f"{ADMIN}report/"),
    "admin report.html": partial(after_closing, f"{ADMIN}report.html"),
    "api publish, until its folder": publish,
}
