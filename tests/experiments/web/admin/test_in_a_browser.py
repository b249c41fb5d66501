"""A real server with its worker, used through Chromium and through the documented script."""

import csv
import io
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
import soundfile
from playwright.sync_api import expect

from tests.support.listeners import ApiListener
from tests.support.player import await_trial, begin, choose, press
from tests.support.studies import RATE, grid, row_heard, tone

PASSWORD = "correct horse battery"
OPINIONS = {"alpha": 5, "beta": 3, "gamma": 1}
DOCS = Path(__file__).parents[4] / "docs"


@pytest.fixture(scope="module")
def origin(server):
    server.run("account", "ada", "--password", PASSWORD)
    return server.origin


@pytest.fixture
def admin(page, origin):
    """Logged in. The test fails if any page asks another host for anything."""
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(f"{origin}/admin/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    yield page
    assert all(url.startswith(origin) for url in asked)


@pytest.fixture
def samples(tmp_path):
    """A folder, with its zip beside it."""
    folder = tmp_path / "vzorky řeči"
    with zipfile.ZipFile(tmp_path / "samples.zip", "w") as archive:
        for index, row in enumerate(grid()):
            path = folder / row["system"] / f"{row['sentence']}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, tone(300 + 20 * index), RATE)
            archive.write(path, path.relative_to(tmp_path))
    return folder


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def rate(server, slug):
    def opinion(step):
        return OPINIONS[row_heard(server.http.get(step["audio"][0]).content)["system"]]

    listener = ApiListener(server.http, slug)
    # Quicker than this, they would be excluded for not having listened.
    time.sleep(0.2)
    listener.finish(opinion)


def means(table):
    return {row["system"]: round(float(row["mean"])) for row in csv.DictReader(io.StringIO(table))}


def test_from_login_through_a_zip_to_the_report(admin, server, samples):
    follow(admin, "New study")
    admin.get_by_label("Title").fill("Three voices")
    admin.get_by_label("Choose a zip or files").set_input_files(samples.with_name("samples.zip"))
    press(admin, "Create the study")
    expect(admin.get_by_label("Pattern")).to_have_value("{system}/{sentence}.wav")
    press(admin, "These are right")

    follow(admin, "rating")
    points = admin.get_by_role("group", name="Which points does the scale")
    points.get_by_label("Preset").select_option("quality")
    question = admin.get_by_label("What are listeners asked at every trial?")
    expect(question).to_have_value("How good is the quality of the speech?")
    admin.get_by_label("What is this part called?").fill("my mos")
    press(admin, "Save")
    expect(admin.get_by_label("What is this part called?")).to_have_attribute(
        "aria-invalid", "true"
    )
    admin.get_by_label("What is this part called?").fill("mos")
    admin.keyboard.press("Enter")
    follow(admin, "Overview")

    with admin.expect_popup() as opened:
        press(admin, "Try it as a listener")
    preview = opened.value
    preview.wait_for_url("**/s/preview-*/")
    begin(preview, preview.url)
    await_trial(preview, 1)
    choose(preview, "2")
    await_trial(preview, 2)
    preview.close()

    follow(admin, "Review and open")
    press(admin, "Open to listeners")
    expect(admin.get_by_label("Link for listeners")).to_have_value(
        f"{server.origin}/s/three-voices/"
    )
    for _ in range(3):
        rate(server, "three-voices")
    expect(admin.get_by_text("3 of 20 lists finished")).to_be_visible()
    press(admin, "Close and write the report")
    follow(admin, "Read the report")
    expect(admin.get_by_role("heading", level=1)).to_have_text("Three voices")
    admin.go_back()
    follow(admin, "Report")
    with admin.expect_download() as download:
        follow(admin, "Everything, zipped")
    with zipfile.ZipFile(download.value.path()) as report:
        assert report.read("report.pdf").startswith(b"%PDF")
        assert means(report.read("tables/mos/scores.csv").decode()) == OPINIONS

    follow(admin, "gamma")
    with admin.expect_response("**/audio") as played:
        admin.get_by_label("Play gamma/s1.wav").click()
    assert played.value.ok


def test_a_refused_zip_is_explained_in_place_and_a_folder_goes_up_whole(admin, samples):
    follow(admin, "New study")
    broken = {"name": "broken.zip", "mimeType": "application/zip", "buffer": b"nothing"}
    admin.get_by_label("Choose a zip or files").set_input_files(broken)
    press(admin, "Create the study")
    expect(admin.get_by_role("alert")).to_contain_text("broken.zip: it is damaged")
    long = "žluťoučký" * 12
    (samples / "beta").rename(samples / long)
    admin.get_by_label("Choose a folder").set_input_files(samples)
    press(admin, "Create the study")
    expect(admin.get_by_role("cell", name=f"{long}/s2.wav", exact=True)).to_be_visible()
    expect(admin.get_by_text("9 of 9 clips")).to_be_visible()


def test_an_administrator_makes_an_account(admin):
    follow(admin, "Accounts")
    follow(admin, "Add user")
    admin.get_by_label("Username").fill("bob")
    for field in admin.locator("[type=password]").all():
        field.fill(PASSWORD)
    press(admin, "Save")
    expect(admin.get_by_role("alert")).to_contain_text("was added")
    expect(admin.get_by_label("Administrator")).not_to_be_checked()


def test_the_documented_script_starts_a_test_and_fetches_its_scores(admin, server, samples):
    follow(admin, "API tokens")
    admin.get_by_label("Name").fill("pipeline")
    press(admin, "Make a token")
    token = admin.get_by_label("New token").input_value()
    script = re.search(
        r"```python\n(.*?)```", (DOCS / "reference/api.md").read_text("utf-8"), re.S
    )[1]
    with subprocess.Popen(
        [sys.executable, "-c", script],
        env=server.environment | {"SERVER_URL": server.origin, "API_TOKEN": token},
        cwd=samples.parent,
        stdout=subprocess.PIPE,
        text=True,
    ) as pipeline:
        try:
            assert pipeline.stdout.readline() == f"{server.origin}/s/checkpoint-40/\n"
            for _ in range(6):
                rate(server, "checkpoint-40")
            assert means(pipeline.communicate(timeout=120)[0]) == OPINIONS
        finally:
            pipeline.kill()
