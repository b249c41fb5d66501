"""A study says truly where it stands, and what each action on it will do."""

import re

import pytest
from click.testing import CliRunner

from earmark.cli import main
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.public_address import announce, sharing
from earmark_experiments.services.studies import lifecycle
from tests.support.experimenters import API, HOME, text
from tests.support.listeners import ApiListener, join
from tests.support.rounds import MOS, in_rounds, take_round
from tests.support.studies import RATING, write_study


@pytest.fixture
def earmark(monkeypatch):
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    return lambda *words: CliRunner().invoke(main, list(map(str, words))).stdout


def tabs(page):
    return re.findall(r">(\w+)</a>", re.search(r'class="tabs".*?</nav>', page, re.S)[0])


def test_every_way_in_gives_the_same_remarks(client, api, ada, earmark, tmp_path):
    path = write_study(tmp_path / "own", parts=[MOS | {"feedback": True}], listeners=4)
    printed = [earmark(command, path) for command in ("plan", "load")]
    Study.objects.get().members.create(user=ada, role="owner")
    found = api.get(f"{API}/check").json()["remarks"]
    assert [one["place"] for one in found] == [["parts", 0, "feedback"], ["listeners"]]
    review = text(client.get(f"{HOME}check/"))
    for output in (*printed, review):
        assert all(one["text"] in output for one in found)
    assert f'href="{HOME}design/parts/1/">Change it' in review


def test_a_draft_opens_from_its_review_and_shows_the_tabs_of_its_state(own, client):
    own(opened=False, parts=[RATING])
    draft = text(client.get(HOME))
    others = ["Recruit", "Analyses", "Sharing", "Log"]
    assert tabs(draft) == ["Overview", "Stimuli", "Design", "Review", *others]
    assert "Each listener will hear every stimulus" in draft
    assert f"{HOME}open/" not in draft
    assert f"{HOME}open/" in text(client.get(f"{HOME}check/"))
    assert "Rounds" in tabs(text(client.get(f"{HOME}rounds/")))
    opened = text(client.post(f"{HOME}open/", follow=True))
    assert tabs(opened)[:5] == ["Overview", "Recruit", "Listeners", "Report", "Analyses"]
    assert [page.count("Next: ") for page in (draft, opened)] == [1, 1]
    assert f"{HOME}open/" not in text(client.get(f"{HOME}check/"))


def test_a_new_study_folds_all_but_the_common_tests(client):
    shown, *folded = text(client.get("/admin/new/?template=abx")).split("<details")
    assert re.findall(r'name="template" value="([^"]+)', shown)[0] == "rating"
    assert shown.count('name="template"') == 6
    assert [part.startswith(" open") for part in folded] == [True, False]


def test_adding_listeners_says_beforehand_how_many_and_why(own, client, api, earmark):
    study = own(parts=[MOS], listeners=6)
    why = "You asked for 1, but the design is balanced in sets of 6 listeners."
    page = text(client.get(f"{HOME}add-listeners/?listeners=1"))
    foretold = api.get(f"{API}/add-listeners?listeners=1").json()
    assert "Add 6 listeners?" in page
    assert (foretold["added"], foretold["total"]) == (6, 12)
    for said in (
        page,
        foretold["explanation"][0],
        earmark("add-listeners", "study", 1, "--dry-run"),
    ):
        assert why in said
    assert study.lists.count() == 6

    client.post(f"{HOME}add-listeners/", {"listeners": 1, "exact": ""})
    api.post(f"{API}/add-listeners", {"listeners": 1, "exact": True}, "application/json")
    assert "for 9 in all" in earmark("add-listeners", "study", 1, "--exact")
    assert "Added 3 lists" in text(
        client.post(f"{HOME}add-listeners/", {"listeners": 1}, follow=True)
    )
    assert list(study.lists.values_list("number", flat=True)) == list(range(1, 13))


def test_an_excluded_listener_is_replaced_on_their_own_list(own, client, http):
    study = own(parts=[MOS], listeners=2)
    for _ in range(2):
        ApiListener(http).finish()
    lifecycle.close_complete_studies()
    assert f"{HOME}reopen/" not in text(client.get(HOME))
    excluded = text(client.post(f"{HOME}listeners/1/", {"reason": "asleep"}, follow=True))
    for page in (excluded, *(text(client.get(HOME + url)) for url in ("", "add-listeners/"))):
        assert f"{HOME}reopen/" in page
    client.post(f"{HOME}reopen/")
    ApiListener(http)
    assert (study.listeners.last().trial_list.number, study.lists.count()) == (1, 2)


def test_a_study_with_rounds_says_what_it_waits_for(own, client, http):
    own(**in_rounds(listeners=1, advance="manual", keep=[2]))
    take_round(http, 1)
    waiting = text(client.get(HOME))
    assert join(http).json()["code"] == "wait"
    for words in ("Round 1 of 2: 1 of 1 lists", "is turned away", "Round 2 waits for you"):
        assert words in waiting
    assert "closes by itself" not in waiting

    client.post(f"{HOME}close/")
    closed = text(client.get(f"{HOME}rounds/"))
    assert "closed in round 1 of 2" in closed
    assert f"{HOME}rounds/advance/" not in closed
    assert f"{HOME}reopen/" in text(client.get(HOME))
    client.post(f"{HOME}reopen/")
    client.post(f"{HOME}rounds/advance/")
    assert "Round 2 of 2: 0 of 1 lists" in text(client.get(HOME))
    assert re.search(r"round 2 of 2.*> 0 of 1<", text(client.get("/admin/")), re.S)

    take_round(http, 1)
    lifecycle.close_complete_studies()
    assert f"{HOME}reopen/" not in text(client.get(HOME))


def test_invitations_are_offered_only_while_they_can_be_made(own, client):
    own(listeners=1, invited_only=True)
    url = f"{HOME}listeners/invitations/"
    assert "Next: invite listeners" in text(client.get(HOME))
    assert "Every list is taken" in text(client.post(url, {"names": "Ann"}, follow=True))
    assert "Next: wait for those" in text(client.get(HOME))
    client.post(f"{HOME}pause/")
    assert "Make their links" not in text(client.get(url))


def test_a_link_that_works_only_on_this_computer_says_so(own, client, settings):
    own()
    for url, is_local in [
        ("http://127.0.0.1:8000", True),
        ("http://localhost", True),
        ("http://[::1]", True),
        ("https://listen.example.org", False),
    ]:
        settings.PUBLIC_URL = url
        assert ("only on this computer" in text(client.get(HOME))) == is_local


def test_links_follow_a_tunnel_and_say_that_it_is_temporary(own, client, settings, tmp_path):
    own()
    settings.HOME = tmp_path
    for origin, warns in [("https://a.trycloudflare.com", True), ("https://a.example", False)]:
        with sharing():
            announce(origin)
            assert f'value="{origin}/s/study/"' in client.get(HOME).text
            for page in (HOME, f"{HOME}listeners/invitations/"):
                assert ("changes at every restart" in text(client.get(page))) == warns
            assert client.get(f"{HOME}qr-code").content.startswith(b"\x89PNG")
