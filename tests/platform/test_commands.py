"""The commands, as an experimenter runs them."""

import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import pandas as pd
import pytest

from tests.support.installation import is_healthy, read_csv
from tests.support.listeners import ApiListener
from tests.support.needs import program
from tests.support.studies import RATING, row_heard, write_study
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
SQUARE = RATING | {"design": {"type": "latin-square", "condition": "system", "item": "sentence"}}


@pytest.mark.main_job
def test_from_a_folder_of_audio_to_its_report(installation, tmp_path):
    path = write_study(tmp_path, parts=[SQUARE], listeners=6)
    planned = installation.run("plan", path, "--out", tmp_path / "new" / "lists.csv")
    assert "6 lists of 3 trials" in planned.stdout
    assert not installation.home.exists()
    installation.run("load", path)
    installation.run("simulate", "study", "--listeners", 12, "--out", tmp_path / "rehearsal")
    assert "simulated" in (tmp_path / "rehearsal/report.html").read_text()
    assert len(read_csv(tmp_path / "rehearsal/responses.csv")) == 36

    installation.serve()
    installation.run("load", path, "--open")
    http, scores = installation.http, {"alpha": 1, "beta": 3, "gamma": 4}
    for bias in (0, 1) * 3:
        ApiListener(http).finish(
            lambda s, bias=bias: bias + scores[row_heard(http.get(s["audio"][0]).content)["system"]]
        )
    # Nobody closes it: the worker does, and writes the report.
    wait_for(lambda: list(installation.home.glob("files/studies/*/reports/*.zip")))
    out = installation.export("study")
    rows = read_csv(out / "responses.csv")
    lists = read_csv(tmp_path / "new/lists.csv")
    assert [(r["list"], r["position"], r["stimulus"]) for r in rows] == [
        (r["list"], r["position"], r["file"]) for r in lists
    ]
    table = pd.read_csv(out / "tables/mos/scores.csv")
    assert dict(zip(table.system, table["mean"], strict=True)) == {
        s: m + 0.5 for s, m in scores.items()
    }
    html = (out / "report.html").read_text()
    assert "imulated" not in html
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", html)

    again = tmp_path / "again"
    installation.run(
        "analyze", out / "responses.csv", "--paradigm=rating", "--part=mos", "--out", again
    )
    for name in ("scores.csv", "comparisons.csv"):
        assert read_csv(again / "tables" / name) == read_csv(out / "tables/mos" / name)


def test_export_writes_the_report_itself_when_there_is_no_worker(installation, tmp_path):
    installation.run("load", write_study(tmp_path), "--open")
    assert not (installation.export("study") / "report.html").exists()
    installation.run("close", "study")
    assert (installation.export("study") / "report.pdf").exists()


def test_bad_input_exits_2_and_names_the_cure(installation, tmp_path):
    path = write_study(tmp_path)
    installation.run("load", path)
    assert "Did you mean 'study'?" in installation.run("close", "stdy", status=2).stderr
    assert "draft" in installation.run("close", "study", status=2).stderr
    assert str(path) in installation.run("export", "study", "--out", path / "x", status=2).stderr
    (tmp_path / "beta-s2.wav").unlink()
    assert "row 6: 'beta-s2.wav' does not exist" in installation.run("load", path, status=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["plan", "study.yaml"], ["load", "study.yaml"]])
def test_help_and_a_study_files_error_wait_for_no_heavy_library(tmp_path, arguments):
    write_study(tmp_path, sede=1)
    command = [sys.executable, "-X", "importtime", "-m", "earmark", *arguments]
    imported = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert re.search(r"\| +click$", imported, re.MULTILINE)
    assert not re.search(r"\| +(scipy|pandas|matplotlib)$", imported, re.MULTILINE)


def test_the_defaults_are_safe(server, tmp_path):
    loaded = server.run("load", write_study(tmp_path), "--open")
    assert f"{server.origin}/s/study/" in loaded.stdout
    assert f"Admin: {server.origin}/admin/" in server.log.read_text()
    listener = ApiListener(server.http)
    assert listener.put({"id": "1-wrong"}).status_code == 404
    for secret in ("secret-key", "."):
        assert stat.S_IMODE((server.home / secret).stat().st_mode) & 0o077 == 0
    assert not is_healthy(server.origin.replace("127.0.0.1", "127.0.0.2"))
    assert server.http.get("/s/study/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert "DEBUG" not in server.http.get("/nothing").text
    assert server.http.get("/api/v1/nothing").json()["code"] == "not_found"
    assert "/api/v1/listener/answers/{id}" in server.http.get("/api/v1/schema").json()["paths"]
    assert "There is no account yet" in server.log.read_text()
    assert listener.token not in server.log.read_text()
    assert "--port" in server.run("serve", "--port", server.port, status=2).stderr


def test_the_demo_runs_from_the_wheel_and_leaves_real_data_alone(new_installation, tmp_path):
    uv = program("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    # Ahead of the checkout on the path, as if installed.
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    speech = list((tmp_path / "site/earmark/demo").rglob("*.flac"))
    assert 0 < sum(path.stat().st_size for path in speech) <= 2_000_000
    real = "postgres://nobody@127.0.0.1:1/real"
    demo = new_installation(PYTHONPATH=str(tmp_path / "site"), DATABASE_URL=real)
    process = demo.serve("demo")
    printed = dict(re.findall(r"^([A-Za-z ]+): +(\S+)$", demo.log.read_text(), re.MULTILINE))
    assert "synthetic" in demo.http.get(printed["Take the test"]).text
    assert (
        demo.http.get(ApiListener(demo.http, "demo").steps()[0]["audio"][0]).content[:4] == b"fLaC"
    )

    with httpx.Client(base_url=demo.origin, follow_redirects=True) as admin:
        admin.get("/admin/login/")
        form = {"username": printed["Username"], "password": printed["Password"]}
        admin.post("/admin/login/", data=form | {"csrfmiddlewaretoken": admin.cookies["csrftoken"]})
        # Until the worker has written it, the link leads to the page that shows its progress.
        wait_for(lambda: not admin.get(printed["Then a report"]).history)
        report = admin.get(printed["Then a report"]).text
    assert "simulated" in report
    assert "piper-cori" in report
    assert not demo.home.exists()
    process.terminate()
    assert process.wait(30) == 0
