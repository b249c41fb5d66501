import csv
import errno
import html
import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.services.datasets.tables import TABLES
from earmark_experiments.services.studies.lifecycle import close_complete_studies
from earmark_experiments.services.studies.previews import discard_old_previews
from tests.support.experimenters import API, HOME, account, body, logged_in, text, work
from tests.support.listeners import ApiListener, join
from tests.support.studies import SENTENCES, row_heard


@pytest.fixture(autouse=True)
def study(own):
    return own(opened=False, screening=False)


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
    assert under_way.finish().status()["state"] == "finished"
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


@pytest.fixture
def closed(client, http):
    """Each system's clips are rated by their sentence: s1 best, s3 worst."""

    def opinion(step):
        return 5 - int(row_heard(http.get(step["audio"][0]).content)["sentence"][1])

    client.post(f"{HOME}open/")
    for name in ("ann", "bob", "cy"):
        ApiListener(http, participant=name).finish(opinion)
    client.post(f"{HOME}close/")
    work()


def count_scored(api):
    scores = csv.DictReader(io.StringIO(text(api.get(f"{API}/files/tables/mos/scores.csv"))))
    return sum(int(row["n"]) for row in scores)


def test_an_exclusion_makes_the_report_stale_until_it_is_rebuilt(closed, client, api):
    assert count_scored(api) == 27
    assert "needs a reason" in text(client.post(f"{HOME}listeners/2/", follow=True))
    client.post(f"{HOME}listeners/2/", {"reason": "<i>asleep</i>"})
    assert "The report is stale" in text(client.get(f"{HOME}report.html", follow=True))
    assert api.get(f"{API}/files/report.pdf").json()["code"] == "stale"
    work()
    assert count_scored(api) == 18
    assert "&lt;i&gt;asleep" in text(client.get(f"{HOME}listeners/?only=excluded"))

    assert api.delete(f"{API}/listeners/2/exclusion").status_code == 204
    assert [one["excluded"] for one in api.get(f"{API}/listeners").json()["results"]] == [False] * 3
    log = [(event["by"], event["text"]) for event in api.get(f"{API}/log").json()["results"]]
    assert {by for by, _ in log[1:]} == {"ada"}
    verbs = ["Opened,", "Closed.", "Exported", "Excluded", "Exported", "Restored"]
    assert [words.split()[0] for _, words in log[1:]] == verbs


def test_the_clips_behind_a_result_play_worst_first(closed, client, api):
    (link,) = re.findall(r'href="([^"]*result=beta)"', text(client.get(f"{HOME}report/")))
    played = re.findall(r'class="play" href="([^"]*)"', text(client.get(html.unescape(link))))
    heard = [row_heard(body(client.get(url)))["file"] for url in played]
    assert heard == ["beta-s3.wav", "beta-s2.wav", "beta-s1.wav"]
    ranked = api.get(f"{API}/report/clips?result=beta").json()["results"]
    assert [(clip["score"], clip["answers"]) for clip in ranked] == [(2, 3), (3, 3), (4, 3)]


def test_the_report_tab_shows_the_answer_and_plays_each_cell_s_clips(closed, client):
    assert not looks_at(Study.objects.get()).pending
    page = text(client.get(f"{HOME}report/"))
    assert looks_at(Study.objects.get()).pending
    assert "mean rating" in page.partition("<h2>Findings</h2>")[2].partition("</ul>")[0]
    assert b"<svg" in body(client.get(re.search(r'<img src="([^"]*figures[^"]*)"', page)[1]))
    assert body(client.get(re.search(r'href="([^"]*)">Word', page)[1])).startswith(b"PK")

    row = page.partition("<td>beta</td>")[2].partition("</tr>")[0]
    middling, link = re.findall(r'href="([^"]*)"', row)
    assert row_heard(body(client.get(middling)))["file"] == "beta-s2.wav"
    clips = text(client.get(html.unescape(link)))
    assert re.findall(r'"Play ([^"]*)"', clips) == ["beta-s3.wav", "beta-s2.wav", "beta-s1.wav"]


def test_labeled_clips_are_ranked_within_their_true_label(own, api, http):
    part = {"name": "which", "paradigm": "classification", "labels": SENTENCES, "truth": "sentence"}
    own(slug="labels", parts=[part], screening=False)

    def label(step):
        heard = row_heard(http.get(step["audio"][0]).content)
        return "s1" if heard["system"] == "gamma" else heard["sentence"]

    ApiListener(http, "labels").finish(label)
    api.post("/api/v1/studies/labels/close")
    work()
    ranked = api.get("/api/v1/studies/labels/report/clips?result=s2").json()["results"]
    scores = [(clip["file"], clip["score"]) for clip in ranked]
    assert scores == [("gamma-s2.wav", 0), ("alpha-s2.wav", 100), ("beta-s2.wav", 100)]


def test_a_failed_report_shows_its_cause_and_can_be_tried_again(client, http, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    client.post(f"{HOME}open/")
    client.post(f"{HOME}close/")
    with monkeypatch.context() as patch:
        patch.setattr("earmark_experiments.services.reports.report_job.write_report", fail)
        work()
    assert "disk is full" in text(client.get(f"{HOME}report/"))
    client.post(f"{HOME}report/")
    work()
    assert "up to date" in text(client.get(f"{HOME}report/"))


def test_erasing_a_participant_needs_their_name_typed(client, http):
    client.post(f"{HOME}open/")
    ApiListener(http, participant="zelda").finish()
    client.post(f"{HOME}listeners/1/", {"erase": "", "confirm": "yes"})
    assert "zelda" in text(client.get(f"{HOME}responses.csv"))
    client.post(f"{HOME}listeners/1/", {"erase": "", "confirm": "L001"})
    for name in [*TABLES, "log/", "listeners/1/"]:
        assert "zelda" not in text(client.get(HOME + name))


def test_an_invitation_link_admits_its_listener(client, http):
    client.post(f"{HOME}open/")
    page = text(
        client.post(f"{HOME}listeners/invitations/", {"names": "Ann\r\n\r\nBob"}, follow=True)
    )
    _, code = re.findall(r'/s/study/#invitation=([^"]+)', page)
    ApiListener(http, invitation=code).finish()
    assert "<dt>Invited</dt><dd>1</dd>" in text(client.get(HOME))
    assert "<dt>At work</dt><dd>0</dd>" in text(client.get(HOME))
    assert "Bob" in text(client.get(f"{HOME}responses.csv"))


def test_a_listener_who_falls_silent_shows_as_dropped_out(client, api, http, study):
    client.post(f"{HOME}open/")
    ApiListener(http), ApiListener(http)
    study.listeners.filter(number=1).update(seen_at=timezone.now() - timedelta(hours=1))
    states = [one["state"] for one in api.get(f"{API}/listeners").json()["results"]]
    assert states == ["dropped-out", "listening"]
    headway = api.get(API).json()["headway"]
    assert (headway["at_work"], headway["dropped_out"]) == (1, 1)


@pytest.mark.parametrize("opened", [False, True])
def test_a_preview_plays_the_chosen_list_apart_from_real_answers(client, http, study, opened):
    if opened:
        client.post(f"{HOME}open/")
    link = client.post(f"{HOME}check/preview/", {"list": 2}).url
    assert "Preview: " in http.get(link).text
    listener = ApiListener(http, link.split("/")[2])
    heard = [row_heard(http.get(step["audio"][0]).content)["file"] for step in listener.steps()]
    planned = list(Plan(study.protocol, study.read_stimuli()).lists(3))[1]
    assert heard == [step.trial.stimuli[0].file for step in planned.steps]
    listener.finish()
    close_complete_studies()
    assert not study.listeners.exists()
    assert not Job.objects.exists()
    assert "preview-" not in text(client.get("/admin/"))
    assert "has no list 4" in text(client.post(f"{HOME}check/preview/", {"list": 4}, follow=True))

    Study.objects.update(created_at=timezone.now() - timedelta(days=1))
    discard_old_previews()
    assert list(Study.objects.all()) == [study]
    assert body(client.get(f"{HOME}stimuli/{study.stimuli.get(file=heard[0]).pk}/audio"))


def test_deleting_answers_needs_the_slug_typed_and_leaves_only_the_log(closed, client, settings):
    client.post(f"{HOME}check/preview/", {"list": 1})
    assert "confirm with its slug" in text(client.post(f"{HOME}sharing/delete/", follow=True))
    client.post(f"{HOME}sharing/delete/", {"confirm": "study"})
    assert not Study.objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    administrator = logged_in(account("root", is_superuser=True))
    assert "Deleted, with 27 answers." in text(administrator.get("/admin/log/"))
