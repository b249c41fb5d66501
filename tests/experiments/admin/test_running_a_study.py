import csv
import io

import pytest

from tests.support.experimenters import HOME, account, body, logged_in, text, work
from tests.support.listeners import ApiListener, join


@pytest.fixture
def study(load):
    return load(opened=False)


@pytest.fixture
def client(study):
    return logged_in(account("ada", study))


def test_a_study_is_opened_watched_closed_and_downloaded(client, http):
    assert HOME in text(client.get("/admin/"))
    client.post(f"{HOME}open/")
    ApiListener(http, participant="=cmd").finish(4)
    page = text(client.get(HOME))
    assert "http://testserver/s/study/" in page
    assert "1 of 3 lists finished" in page

    answers = client.get(f"{HOME}responses.csv")
    assert answers.streaming
    rows = list(csv.DictReader(io.StringIO(text(answers))))
    assert [(row["participant"], row["answer"]) for row in rows] == [("'=cmd", "4")] * 9

    client.post(f"{HOME}close/")
    assert "being written" in text(client.get(f"{HOME}report.html", follow=True))
    work()
    report = client.get(f"{HOME}report.html")
    assert "sandbox" in report["Content-Security-Policy"]
    assert "alpha" in text(report)
    assert body(client.get(f"{HOME}report.pdf")).startswith(b"%PDF")
    assert body(client.get(f"{HOME}report.zip")).startswith(b"PK")
    assert client.get(f"{HOME}tables/absent.csv").status_code == 404


def test_a_pause_turns_away_newcomers_only(client, http):
    client.post(f"{HOME}open/")
    under_way = ApiListener(http)
    client.post(f"{HOME}pause/")
    assert join(http).status_code == 409
    assert under_way.finish().standing()["state"] == "finished"
    client.post(f"{HOME}reopen/")
    assert join(http).status_code == 201


def test_a_finished_study_reopens_only_with_more_listeners(client, http):
    client.post(f"{HOME}open/")
    for _ in range(3):
        ApiListener(http).finish()
    client.post(f"{HOME}close/")
    assert "Every list is finished" in text(client.post(f"{HOME}reopen/", follow=True))
    page = text(client.post(f"{HOME}add-listeners/", {"listeners": 2}, follow=True))
    assert "3 of 5 lists finished" in page
    assert join(http).status_code == 201
