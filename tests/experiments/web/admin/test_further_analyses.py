import csv
import io
import random
import textwrap

import pytest

from earmark_experiments.apps.listening.models import Answer
from earmark_experiments.services.analyses import base, kinds, runs
from tests.support.experimenters import (
    API,
    HOME,
    logged_in,
    text,
    upload,
    with_token,
    work,
)
from tests.support.listeners import ApiListener


@pytest.fixture(autouse=True)
def study(own):
    return own(screening=False)


@pytest.fixture
def documented_analysis(tmp_path, monkeypatch):
    """The example in the seam's docstring, as one more module."""
    example = textwrap.dedent(base.__doc__.split("::\n")[1].split("\nIt is")[0])
    imports = f"from django import forms\nfrom {base.__name__} import FurtherAnalysis, Work\n"
    (tmp_path / "answer_count.py").write_text(imports + example)
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path)])
    runs.analyses.cache_clear()
    yield
    runs.analyses.cache_clear()


def rows(response):
    return list(csv.DictReader(io.StringIO(text(response))))


def test_one_module_gets_a_page_an_endpoint_and_downloads(documented_analysis, ada, http):
    ApiListener(http).finish()
    client, api = logged_in(ada), with_token(ada)
    assert "Counts the answers to one part." in text(client.get(f"{HOME}analyses/"))
    page = client.post(f"{HOME}analyses/answer-count/", {"part": "mos"}).url
    run = api.post(f"{API}/analyses/answer-count", {"part": "mos"}, "application/json").json()
    assert "Waiting for a worker" in text(client.get(page))
    work()
    assert text(client.get(f"{page}report.html")) == "<p>9 answers</p>"
    assert api.get(f"{API}/runs/{run['id']}").json()["files"] == ["report.html"]

    refusal = api.post(f"{API}/analyses/answer-count", {"prat": "mos"}, "application/json")
    assert (refusal.status_code, "'part'" in refusal.json()["message"]) == (400, True)


def test_a_withdrawal_deletes_analyses_of_the_answers(documented_analysis, ada, http, settings):
    listener = ApiListener(http).finish()
    client = logged_in(ada)
    page = client.post(f"{HOME}analyses/answer-count/", {"part": "mos"}).url
    work()
    assert list(settings.MEDIA_ROOT.rglob("*.zip"))
    listener.withdraw()
    assert client.get(page).status_code == 404
    assert not list(settings.MEDIA_ROOT.rglob("*.zip"))


def test_two_studies_are_compared_by_someone_who_sees_both(ada, load, http):
    other, rng = load(slug="other", screening=False), random.Random(1)
    for _ in range(3):
        ApiListener(http).finish(lambda step: rng.choice([4, 5]))
        ApiListener(http, "other").finish(lambda step: rng.choice([1, 2]))
    client, asked = logged_in(ada), {"part": "mos", "other": "other/mos"}
    assert "Select a valid choice" in text(client.post(f"{HOME}analyses/comparison/", asked))
    other.members.create(user=ada, role="viewer")
    page = client.post(f"{HOME}analyses/comparison/", asked).url
    work()
    differences = rows(client.get(f"{page}tables/differences.csv"))
    assert sorted(row["name"] for row in differences) == ["alpha", "beta", "gamma"]
    assert all(2 <= abs(float(row["difference"])) <= 4 for row in differences)


def test_uploaded_answers_are_analyzed_or_refused_by_their_own_name(ada):
    api, table = with_token(ada), b"who,system,answer\na,x,1\na,y,4\nb,x,2\nb,y,5\n"
    url = f"{API}/analyses/uploaded-answers"
    good = api.post(url, {"file": upload("pilot.csv", table), "column_listener": "who"}).json()
    bad = api.post(url, {"file": upload("<b>pilot.csv", table)}).json()
    work()
    scores = rows(api.get(f"{API}/runs/{good['id']}/files/tables/scores.csv"))
    assert {row["system"]: round(float(row["mean"]), 6) for row in scores} == {"x": 1.5, "y": 4.5}
    page = text(logged_in(ada).get(f"{HOME}analyses/{bad['id']}/"))
    assert '">&lt;b&gt;pilot.csv: no column for listener' in page
    assert "under “Columns that go by other names”" in page
    assert "--column" not in page
    assert api.post(f"{API}/runs/{bad['id']}").json()["job"]["state"] == "waiting"


def test_a_rehearsal_reports_on_simulated_listeners_and_stores_no_answer(ada, study):
    api = with_token(ada)
    run = api.post(f"{API}/analyses/rehearsal", {}, "application/json").json()
    work()
    assert "simulated" in text(api.get(f"{API}/runs/{run['id']}/files/report.html"))
    assert len(rows(api.get(f"{API}/runs/{run['id']}/files/responses.csv"))) == 27
    assert not study.listeners.exists()
    assert not Answer.objects.exists()
