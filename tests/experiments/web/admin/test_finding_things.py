"""Listeners, earlier analyses, downloads and lines of the log can be found and told apart."""

import csv
import io
import re

import pytest

from earmark_experiments.apps.results.looks import looks_at
from tests.support.experimenters import API, HOME, Form, text, upload, work
from tests.support.listeners import ApiListener

UPLOADED = f"{HOME}analyses/uploaded-answers/"
TABLE = b"who,system,answer\na,x,1\na,y,4\nb,x,2\nb,y,5\n"


@pytest.fixture
def study(own, http):
    study = own()
    for participant in ("5f2a", "Zelda", "2"):
        ApiListener(http, participant=participant).finish()
    return study


def test_listeners_are_found_by_number_and_stepped_through_within_the_filter(study, client, api):
    def found(search):
        listed = api.get(f"{API}/listeners", {"search": search}).json()["results"]
        return [one["number"] for one in listed]

    assert [found(words) for words in ("L001", "l3", "2", "zel", "9" * 30)] == [
        [1],
        [3],
        [2, 3],
        [2],
        [],
    ]
    assert re.findall(r">(L\d+)</a>", text(client.get(f"{HOME}listeners/?search=1"))) == ["L001"]
    assert re.findall(r"(\w+): (L\d+)<", text(client.get(f"{HOME}listeners/2/"))) == [
        ("Previous", "L001"),
        ("Next", "L003"),
    ]
    study.listeners.exclude(number=2).update(excluded=True)
    page = text(client.get(f"{HOME}listeners/1/?only=excluded"))
    assert f'href="{HOME}listeners/3/?only=excluded">Next: L003' in page


def test_downloads_bear_the_studys_name_and_a_reading_is_one_line(study, client, api, http):
    def saved_as(name):
        return re.search(r'filename="(.*)"', client.get(HOME + name)["Content-Disposition"])[1]

    client.post(f"{HOME}close/")
    work()
    names = ["report.html", "report.pdf", "report.html", "tables/mos/scores.csv"]
    assert list(map(saved_as, names))[1::2] == ["study-report.pdf", "study-mos-scores.csv"]
    assert study.events.filter(kind="exported").count() == 1
    assert [saved_as("responses.csv"), saved_as("study.zip")] == [
        "study-responses.csv",
        "study.zip",
    ]

    client.post(f"{HOME}add-listeners/", {"listeners": 1})
    ApiListener(http).finish()
    client.post(f"{HOME}close/")
    work()
    assert looks_at(study) == (2, False)
    saved_as("report.html")
    assert looks_at(study) == (2, True)

    added = api.get(f"{API}/log?kind=listeners-added&by=ada&search=TO 4").json()["results"]
    assert [one["text"] for one in added] == ["The number of listeners wanted rose from 3 to 4."]
    page = text(client.get(f"{HOME}log/?kind=closed"))
    assert (page.count(">Closed.<"), "Exported the" in page) == (2, False)
    assert "Nothing fits" in text(client.get(f"{HOME}log/?by=nobody"))


def test_a_refused_or_failed_analysis_comes_back_filled_in_with_its_file(own, client, settings):
    study = own()
    sent = {"paradigm": "rating", "option_margin": "wide", "file": upload("pilot.csv", TABLE)}
    refused = Form(client, UPLOADED, client.post(UPLOADED, sent))
    assert "Use pilot.csv again" in refused.html
    again = Form(client, UPLOADED, client.post(UPLOADED, refused.fields))
    assert again.fields["option_margin"] == ["wide"]

    page = client.post(
        UPLOADED, again.fields | {"option_margin": "", "column_listener": "whom"}
    ).url
    work()
    failed = Form(client, page)
    assert (study.runs.get().job.state, failed.fields["column_listener"]) == ("failed", ["whom"])
    fields = failed.fields | {"column_listener": "who"}
    page = client.post(UPLOADED, {k: v for k, v in fields.items() if k != "ticket"}).url
    work()
    scores = client.get(f"{page}tables/scores.csv")
    assert (
        f"study-uploaded-answers-{study.runs.first().pk}-scores.csv"
        in scores["Content-Disposition"]
    )
    assert {row["system"] for row in csv.DictReader(io.StringIO(text(scores)))} == {"x", "y"}
    assert not list(settings.MEDIA_ROOT.rglob("refused-*"))
    listed = text(client.get(f"{HOME}analyses/"))
    assert re.findall(
        r"File: pilot.csv · Kind of test: rating · Column listener: (\w+)", listed
    ) == [
        "who",
        "whom",
    ]

    own(slug="other")
    elsewhere = client.post(
        UPLOADED.replace("/study/", "/other/"),
        {"paradigm": "rating", "again-file": fields["again-file"]},
    )
    assert "This field is required" in text(elsewhere)


def test_another_analysis_starts_from_an_earlier_ones_settings(own, client):
    own()
    url = f"{HOME}analyses/power/"
    asked = {"difference": "0.5", "listeners": "10, 40", "variance_sentence": "0"}
    run = client.post(url, Form(client, url).fields | asked).url.split("/")[-2]
    form = Form(client, f"{url}?like={run}")
    assert [form.fields[name] for name in asked] == [["0.5"], ["10, 40"], ["0.0"]]
