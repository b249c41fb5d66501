"""The findings and the main figure are on screen while the rest of the report is written."""

import pytest
from bs4 import BeautifulSoup

from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.results.models import EarlyFindings
from earmark_experiments.services.listening.outcomes import erase, exclude
from earmark_experiments.services.reports import report_job
from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import HOME, body, text, work
from tests.support.listeners import ApiListener


@pytest.fixture
def study(own, http, quickly):
    study = own(screening=False)
    for _ in range(2):
        ApiListener(http).finish()
    close_study(study)
    return study


def meanwhile(monkeypatch, step, action):
    """What `action` gives just before this step of the first report."""
    real, results = getattr(report_job, step), []

    def interrupted(*arguments):
        monkeypatch.setattr(report_job, step, real)
        results.append(action())
        return real(*arguments)

    monkeypatch.setattr(report_job, step, interrupted)
    work()
    return results[0]


def report_tab(client):
    return BeautifulSoup(text(client.get(f"{HOME}report/")), "html.parser")


def test_they_are_those_of_the_report_and_count_as_a_look(study, client, monkeypatch):
    def look():
        assert "Read the findings" in text(client.get(HOME))
        assert not looks_at(study).pending
        page = report_tab(client)
        assert looks_at(study).pending
        assert client.get(page.select_one(".findings img")["src"][:-3] + "pdf").status_code == 302
        return page, body(client.get(page.select_one(".findings img")["src"]))

    early, figure = meanwhile(monkeypatch, "write_ranking", look)
    whole = report_tab(client)
    for shown in ("li", "td", "figcaption"):
        before, after = (page.find(class_="findings")(shown) for page in (early, whole))
        assert before
        assert [one.text.strip() for one in before] == [one.text.strip() for one in after]
    assert figure == body(client.get(whole.select_one(".findings img")["src"]))
    assert not early.select(".findings a")
    assert early.body["data-phase"] != whole.body["data-phase"]
    assert not EarlyFindings.objects.exists()


def test_they_are_not_shown_once_they_are_out_of_date(study, client, monkeypatch):
    def exclude_and_look():
        exclude(study.listeners.first(), "asleep")
        return report_tab(client).select(".findings")

    assert meanwhile(monkeypatch, "write_ranking", exclude_and_look) == []


def test_an_erasure_deletes_them(study, monkeypatch):
    def erase_and_count():
        before = EarlyFindings.objects.count()
        erase(study.listeners.first())
        return before, EarlyFindings.objects.count()

    assert meanwhile(monkeypatch, "write_ranking", erase_and_count) == (1, 0)


def test_they_are_not_kept_after_an_erasure(study, monkeypatch):
    monkeypatch.setattr(report_job, "_store", lambda *_: None)
    monkeypatch.setattr("earmark_experiments.services.listening.outcomes.request_report", id)
    meanwhile(monkeypatch, "write_report", lambda: erase(study.listeners.first()))
    assert not EarlyFindings.objects.exists()
