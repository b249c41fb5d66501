"""Tries every URL that the server has, with every method, as each kind of visitor."""

import re

import pytest
from django.test import Client

from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.accounts.tokens import issue_token
from tests.support.experimenters import API, HOME, account, logged_in, text, with_token, work
from tests.support.listeners import ApiListener
from tests.support.routes import routes

METHODS = ["get", "post", "put", "patch", "delete", "options"]
SECRET = "Confidential title"
#: For listeners, or holding nothing of anyone's.
PUBLIC = re.compile(
    r"/($|healthz|s/|player/|admin/log(in|out)/|api/v1/(listener\b|audio/|schema|.*/arrivals$))"
)
#: All that a viewer may do besides reading, and all that they may not read.
VIEWERS_MAY_POST = {f"{HOME}check/preview/", f"{API}/previews"}
EDITORS_PAGES = re.compile(r"(invitations|upload|attributes|delete|rehearsal)/?$|stimuli/\d+/$")
OWNERS_CHANGES = re.compile(rf"{HOME}sharing/|{API}$|{API}/members/")


@pytest.fixture
def site(own, api, http, ada):
    """A study with something at each of its addresses: those addresses, and a listener's token."""
    study = own(title=SECRET, screening=False)
    listener = ApiListener(http).finish()
    run = api.post(f"{API}/analyses/rehearsal").json()["id"]
    api.post(f"{API}/close")
    work()
    ids = {"stimuli": study.stimuli.first().pk, "tokens": issue_token(ada, "spare")[0].pk}
    values = {"slug": "study", "name": "report.html", "kind": "rehearsal", "username": "ada"}
    urls = []
    for route in routes():
        number = next((pk for word, pk in ids.items() if word in route), run)
        known = values | {"id": number, "object_id": ada.pk, "app_label": "auth"}
        plain = re.sub(r"\(\?P<(\w+)>.*?\)", r"<\1>", route)
        urls.append(
            "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda m, k=known: str(k.get(m[1], 1)), plain)
        )
    return [url for url in urls if not PUBLIC.match(url)], listener.token


def is_of_the_study(url):
    return url.startswith((HOME, API))


def is_fatal(url):
    return url in (API, f"{HOME}sharing/delete/")


def attempts(client, urls):
    for url in urls:
        for method in METHODS:
            if (method, url) != ("post", f"{API}/listeners"):
                yield method, url, getattr(client, method)(url)


@pytest.mark.slow
def test_every_url_answers_each_visitor_as_their_role_says(site, ada):
    urls, listener_token = site
    own = list(filter(is_of_the_study, urls))
    assert len(own) > 60
    study = Study.objects.get()
    events = study.events.count()

    for outsider in (Client(), Client(headers={"Authorization": f"Bearer {listener_token}"})):
        for method, url, response in attempts(outsider, urls):
            if url.startswith("/api/"):
                assert response.status_code == 401, (method, url)
            else:
                assert response.url.startswith("/admin/login/"), (method, url)

    stranger = logged_in(account("stranger"))
    for method, url, response in attempts(stranger, urls):
        assert SECRET.encode() not in response.getvalue(), (method, url)
        if is_of_the_study(url):
            absent = getattr(stranger, method)(url.replace("/study", "/absent", 1))
            assert response.status_code == absent.status_code == 404, (method, url)
        elif url.startswith(("/admin/auth/", "/admin/log/")):
            ended = getattr(stranger, method)(url, follow=True)
            assert ended.status_code in (403, 404, 405), (method, url)
    assert ada.api_tokens.count() == 2
    assert Event.objects.filter(study=study).count() == events

    owner, viewer = logged_in(ada), logged_in(account("viewer", study, "viewer"))
    for url in own:
        status = owner.get(url).status_code
        assert status in (200, 302, 405), url
        hidden = status != 405 and EDITORS_PAGES.search(url)
        assert viewer.get(url).status_code == (403 if hidden else status), url
    for method, url, response in attempts(viewer, set(own) - VIEWERS_MAY_POST):
        if method not in ("get", "options"):
            assert response.status_code in (403, 405), (method, url)

    editor = logged_in(account("editor", study, "editor"))
    for method, url, response in attempts(editor, filter(OWNERS_CHANGES.match, own)):
        if method not in ("get", "options"):
            assert response.status_code in (403, 405), (method, url)
    # Requests with no body, so most are refused, but none for want of a role and none by a crash.
    others = [url for url in own if not OWNERS_CHANGES.match(url)]
    for client, chosen in ((editor, others), (owner, sorted(own, key=is_fatal))):
        for method, url, response in attempts(client, chosen):
            assert response.status_code not in (401, 403), (method, url)


def test_another_studys_ids_lead_nowhere(site, load):
    mine = load(slug="mine")
    client = logged_in(account("stranger", mine))
    by_id = [url for url in site[0] if re.search(r"/(stimuli|runs|analyses|listeners)/\d", url)]
    assert len(by_id) > 10
    for url in by_id:
        assert client.get(url.replace("/study", "/mine", 1)).status_code in (404, 405), url
    assert client.post("/admin/new/", {"copy_of": "study"}).status_code == 404
    assert SECRET not in text(client.get("/admin/new/?copy_of=study"))


def test_an_owner_shares_a_study_but_cannot_leave_it_ownerless(own, client):
    own()
    bob = with_token(account("bob"))
    client.post(f"{HOME}sharing/", {"username": "bob", "role": "viewer"})
    assert [study["slug"] for study in bob.get("/api/v1/studies").json()["results"]] == ["study"]
    assert "only owner" in text(client.post(f"{HOME}sharing/", {"remove": "ada"}, follow=True))
    client.post(f"{HOME}sharing/", {"remove": "bob"})
    assert bob.get(API).status_code == 404


def test_a_session_changes_nothing_without_its_csrf_token(own, ada):
    own()
    client = Client(enforce_csrf_checks=True)
    client.force_login(ada)
    assert client.post(f"{HOME}close/").status_code == 403
    assert client.post(f"{API}/close").status_code == 403
