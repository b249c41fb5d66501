"""Rounds on a real server, with its worker, the commands and a browser."""

from tests.support.installation import read_csv
from tests.support.listeners import join
from tests.support.player import consent, see
from tests.support.rounds import in_rounds, take_round
from tests.support.studies import write_study
from tests.support.waiting import wait_for

WAITING = "More places may open soon"


def test_arrivals_between_rounds_wait_and_go_on_by_themselves(server, page, tmp_path):
    study = write_study(tmp_path, **in_rounds(advance="manual"))
    planned = server.run("plan", study, "--out", tmp_path / "lists.csv").stdout
    assert "Round 3: 3 conditions, 2 lists of 6 trials" in planned
    assert {row["list"] for row in read_csv(tmp_path / "lists.csv")} == {"1", "2"}
    server.run("load", study, "--open")
    take_round(server.http)
    page.goto(f"{server.origin}/s/study/")
    see(page, WAITING)
    named = page.context.new_page()
    named.goto(f"{server.origin}/s/study/?participant=p1")
    see(named, WAITING)
    assert "stops: not among the 3 highest" in server.run("advance", "study").stdout
    for tab in (named, page):
        consent(tab)
        see(tab, "Check your sound")


def test_the_worker_opens_the_next_round(server, tmp_path):
    server.run("load", write_study(tmp_path, slug="auto", **in_rounds(listeners=1)), "--open")
    take_round(server.http, 1, slug="auto")
    wait_for(lambda: join(server.http, "auto").status_code == 201)
