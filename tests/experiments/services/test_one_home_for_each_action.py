"""The admin, the API and the command line have the same effect, and log it alike."""

import pytest
from click.testing import CliRunner

from earmark.cli import main
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.listening import invitations
from earmark_experiments.services.studies import lifecycle
from tests.support.experimenters import account, logged_in, with_token
from tests.support.listeners import ApiListener
from tests.support.rounds import in_rounds, rate

pytestmark = pytest.mark.slow


def draft(load, http, slug):
    return load(slug=slug, opened=False)


def opened(load, http, slug):
    return load(slug=slug)


def paused(load, http, slug):
    lifecycle.pause_study(study := load(slug=slug))
    return study


def closed(load, http, slug):
    lifecycle.close_study(study := load(slug=slug))
    return study


def answered(load, http, slug):
    study = load(slug=slug, screening=False)
    ApiListener(http, slug, participant="p1").finish()
    return study


def invited(load, http, slug):
    invitations.invite(study := load(slug=slug), ["Aino"])
    return study


def complete(load, http, slug):
    study = answered(load, http, slug)
    while study.lists.count() > study.listeners.count():
        ApiListener(http, slug).finish()
    lifecycle.close_complete_studies()
    return study


def between_rounds(load, http, slug):
    study = load(slug=slug, **in_rounds())
    while study.lists.count() > study.listeners.count():
        rate(ApiListener(http, slug))
    return study


def action(name, before, kinds, *, admin=None, api=None, command=()):
    """`admin` and `api` are a method, a path within the study's, and what is sent."""
    ways = admin or ("post", f"{name}/", {}), api or ("post", name, {}), [name, *command]
    return pytest.param(before, kinds, *ways, id=f"{name}-{before.__name__}")


def add_listeners(before, kinds):
    sent = {"listeners": 2}
    ways = {"admin": ("post", "add-listeners/", sent), "api": ("post", "add-listeners", sent)}
    return action("add-listeners", before, kinds, **ways, command=["2"])


def invite(before, kinds):
    admin = ("post", "listeners/invitations/", {"names": "Aino"})
    api = ("post", "invitations", {"names": ["Aino"]})
    return action("invite", before, kinds, admin=admin, api=api, command=["Aino"])


def cancel_invitation(before, kinds):
    admin, api = ("post", "listeners/invitations/", {"cancel": 1}), ("delete", "invitations/1", {})
    return action("cancel-invitation", before, kinds, admin=admin, api=api, command=["L001"])


#: Those that log nothing are refused.
ACTIONS = [
    action("open", draft, ["opened"]),
    action("open", opened, []),
    action("pause", opened, ["paused"]),
    action("pause", closed, []),
    action("reopen", paused, ["resumed"]),
    action("reopen", closed, ["reopened"]),
    action("reopen", complete, []),
    action("close", paused, ["closed"]),
    action("close", draft, []),
    add_listeners(opened, ["listeners-added"]),
    add_listeners(paused, ["listeners-added"]),
    add_listeners(complete, ["reopened", "listeners-added"]),
    add_listeners(draft, []),
    invite(opened, ["invited"]),
    invite(closed, []),
    cancel_invitation(invited, ["invitation-cancelled"]),
    cancel_invitation(answered, []),
    action(
        "erase",
        answered,
        ["erased"],
        admin=("post", "listeners/1/", {"erase": "", "confirm": "L001"}),
        api=("delete", "listeners/1", {}),
        command=["p1", "--yes"],
    ),
    action(
        "advance",
        between_rounds,
        ["advanced"],
        admin=("post", "rounds/advance/", {}),
        api=("post", "rounds/advance", {}),
    ),
]


@pytest.fixture
def earmark(monkeypatch):
    """Runs a command on this process's database, which is set up already."""
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def effect(study, events_before):
    study.refresh_from_db()
    return {
        "state": study.state,
        "wanted": study.protocol.listeners,
        "lists": list(study.lists.values_list("number", "round", "length")),
        "listeners": list(study.listeners.values_list("participant", "state", "invited")),
        "jobs": list(study.jobs.values_list("kind", "state")),
        "log": list(study.events.values_list("kind", "text", "reported"))[events_before:],
    }


@pytest.mark.parametrize(("before", "kinds", "admin", "api", "command"), ACTIONS)
def test_each_way_in_has_the_same_effect(load, http, earmark, before, kinds, admin, api, command):
    ada = account("ada", is_superuser=True)
    studies = [before(load, http, slug) for slug in ("admin", "api", "command")]
    events = studies[0].events.count()

    method, path, sent = admin
    status = getattr(logged_in(ada), method)(f"/admin/studies/admin/{path}", sent).status_code
    # A refused list of names comes back in its form.
    assert status == (200 if "names" in sent and not kinds else 302)
    method, path, sent = api
    send = getattr(with_token(ada), method)
    reply = send(f"/api/v1/studies/api/{path}", sent, content_type="application/json")
    done = earmark(command[0], "command", *command[1:])

    assert (reply.status_code < 300, done.exit_code) == ((True, 0) if kinds else (False, 2))
    by_admin, by_api, by_command = (effect(study, events) for study in studies)
    assert by_admin == by_api == by_command
    assert [kind for kind, *_ in by_command["log"]] == kinds


def test_each_way_exports_the_same_table_and_logs_it(load, http, earmark, tmp_path):
    study, ada = answered(load, http, "study"), account("ada", is_superuser=True)
    by_admin = logged_in(ada).get("/admin/studies/study/responses.csv").getvalue()
    by_api = with_token(ada).get("/api/v1/studies/study/files/responses.csv").getvalue()
    earmark("export", "study", "--out", tmp_path / "out")

    assert by_admin == by_api == (tmp_path / "out" / "responses.csv").read_bytes()
    exports = study.events.filter(kind=Event.Kind.EXPORTED)
    logged = exports.filter(text="Exported responses.csv.").values_list("by", flat=True)
    assert list(logged) == ["ada", "ada", ""]
    assert exports.filter(by="").count() == len(list((tmp_path / "out").iterdir())) == 4


def test_the_command_tops_up_a_study_that_closed_by_itself(load, http, earmark):
    complete(load, http, "study")
    assert Study.objects.get().state == "closed"
    assert "open again" in earmark("add-listeners", "study", 1).stdout
    assert ApiListener(http).steps()


def test_a_token_is_printed_alone_works_and_is_logged(transactional_db, earmark, client):
    ada = account("ada", is_superuser=True)
    (token,) = earmark("token", "ada").stdout.splitlines()
    reply = client.get("/api/v1/tokens", headers={"Authorization": f"Bearer {token}"})
    assert [one["name"] for one in reply.json()["results"]] == ["Command line"]
    log = logged_in(ada).get("/admin/log/").content.decode()
    assert "Made the token" in log
    assert token not in log

    refused = earmark("token", "adda")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "Did you mean 'ada'?" in refused.stderr
