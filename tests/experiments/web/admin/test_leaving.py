"""What goes, and what stays, when an account, a study, an invitation or a participant does."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.progress import progress_of
from earmark_experiments.apps.listening.roster import roster
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.services.listening.invitations import cancel_invitation, invite
from earmark_experiments.services.listening.outcomes import erase, exclude, restore
from earmark_experiments.services.studies.editing import keys_of, revise
from tests.support.experimenters import API, HOME, Form, account, logged_in, text
from tests.support.listeners import ApiListener

PARTICIPANT = "5f3a9c0e7b21"


@pytest.fixture
def root(transactional_db):
    return account("root", is_superuser=True)


def address(user, action):
    return f"/admin/auth/user/{user.pk}/{action}/"


def untick(client, user, box):
    fields = Form(client, address(user, "change")).fields
    ticked = {name: "on" for name in ("is_active", "is_superuser") if name in fields}
    return text(client.post(address(user, "change"), fields | ticked | {box: ""}, follow=True))


def test_the_only_administrator_stays_one_until_another_can_log_in(root):
    client = logged_in(root)
    account("asleep", is_superuser=True, is_active=False)
    for box in ("is_active", "is_superuser"):
        assert "only administrator" in untick(client, root, box)
    assert "only administrator" in text(client.post(address(root, "delete"), follow=True))
    assert User.objects.filter(username="root", is_active=True, is_superuser=True).exists()

    User.objects.update(is_active=True)
    assert "Studies" in untick(client, root, "is_superuser")
    assert User.objects.get(is_superuser=True).username == "asleep"


def test_a_stale_page_does_not_make_an_administrator_again(root):
    client, bob = logged_in(root), account("bob", is_superuser=True)
    stale = Form(client, address(bob, "change"))
    untick(client, bob, "is_superuser")
    assert "has been changed" in stale.send().html
    assert User.objects.get(is_superuser=True) == root


def test_an_accounts_studies_are_handed_over_before_it_goes(root, ada, own):
    alone, shared = own(title="Alone", opened=False), own(slug="b", title="Shared", opened=False)
    account("bob", shared), account("asleep", alone, is_active=False)
    client, url = logged_in(root), address(ada, "delete")
    page = text(client.get(url))
    assert ("Alone" in page, "Shared" in page) == (True, False)
    for heir in ("", "ada", "asleep"):
        client.post(url, {"heir": heir})
        assert alone.members.filter(user=ada).exists()
    assert not alone.events.filter(kind="shared").exists()

    assert "bob now owns “Alone”" in text(client.post(url, {"heir": "bob"}, follow=True))
    owners = alone.members.filter(role="owner").values_list("user__username", flat=True)
    assert list(owners) == ["asleep", "bob"]
    assert "Deleted the account of ada" in shared.events.last().text
    assert "No owner of" in untick(client, User.objects.get(username="bob"), "is_active")


def test_other_studies_keep_their_comparisons_with_a_deleted_one(own, load, client, api):
    study, mine, theirs = own(), own(slug="mine", title="Mine"), load(slug="x", title="Theirs")
    for other in (study, mine, theirs):
        other.runs.create(kind="comparison", values={}, uploads={}).answers_from.set([other, study])
    page = text(client.get(f"{HOME}sharing/delete/"))
    assert "2 comparisons with this study" in page
    assert ("Mine" in page, "Theirs" in page) == (True, False)
    assert api.delete(API).status_code == 204
    assert (mine.runs.count(), theirs.runs.count()) == (1, 1)


def arrive(http, listener):
    """The statuses of asking, and then of joining, with the link that they were first given."""
    sent = {"invitation": listener.return_key}
    asked = http.post(f"{API}/arrivals", json=sent).status_code
    return asked, http.post(f"{API}/listeners", json=sent | {"consent": True}).status_code


def test_a_cancelled_invitation_admits_nobody_and_frees_its_list(own, http, api):
    study = own()
    first, *_ = invite(study, [f"guest {n}" for n in range(study.lists.count())])
    for _ in range(2):
        assert api.delete(f"{API}/invitations/1").status_code == 204
    assert arrive(http, first) == (404, 404)
    assert study.events.filter(kind="invitation-cancelled").count() == 1
    assert 1 not in [one["number"] for one in api.get(f"{API}/invitations").json()["results"]]
    with pytest.raises(InputError):
        restore(first)
    (again,) = invite(study, ["guest 0"])
    assert (again.trial_list, again.number) == (first.trial_list, study.lists.count() + 1)


def test_one_who_has_begun_keeps_their_answers_and_can_be_given_a_new_link(own, http):
    study = own()
    (aino,) = invite(study, ["Aino"])
    listener = ApiListener(http, invitation=aino.return_key)
    listener.answer(listener.steps()[0])
    cancel_invitation(aino)
    assert not aino.tokens.exists()
    by_name = http.post(f"{API}/listeners", json={"participant": "Aino", "consent": True})
    assert (by_name.status_code, arrive(http, aino)) == (403, (404, 404))
    assert (roster(study).get().status, progress_of(study).dropped_out) == ("dropped-out", 1)
    assert invite(study, ["Eero"])[0].trial_list == aino.trial_list

    (again,) = invite(study, ["Aino"])
    assert (again.pk, again.answers.count(), arrive(http, again)[1]) == (aino.pk, 1, 200)


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_excluded_invitee_is_refused_until_they_are_restored(own, http, has_begun):
    study = own()
    (aino,) = invite(study, ["Aino"])
    if has_begun:
        ApiListener(http, invitation=aino.return_key)
    exclude(aino, "the wrong person")
    assert (arrive(http, aino), aino.tokens.count()) == ((403, 403), 0)
    with pytest.raises(InputError, match="is excluded"):
        invite(study, ["Aino"])
    restore(aino)
    assert arrive(http, aino)[1] == (200 if has_begun else 201)


def test_a_refused_list_of_names_comes_back_without_a_script(own, client):
    own()
    names = "\n".join(f"guest {n}" for n in range(50))
    page = text(client.post(f"{HOME}listeners/invitations/", {"names": names}))
    assert "Nobody was invited. No list is left" in page
    assert f">{names}</textarea>" in page


def every_table():
    return str([list(model._base_manager.values()) for model in apps.get_models()]).lower()


@pytest.fixture
def mentioned(own, http):
    """A study in which a participant's id stands wherever an experimenter can type it."""
    study = own(screening=False)
    ApiListener(http, participant=PARTICIPANT).finish()
    ApiListener(http, participant="another")
    first, second = study.listeners.all()
    exclude(first, "Aino Virtanen wrote in")
    restore(first)
    exclude(first, f"{PARTICIPANT} used loudspeakers")
    exclude(second, f"lives with {PARTICIPANT.upper()}, and cheated")
    keys = keys_of(study)
    keys["parts"][0]["analysis"] = {"exclude": [PARTICIPANT]}
    revise(study, keys, "ada")
    study.jobs.create(kind="report", state="failed", error=f"No listener '{PARTICIPANT}'.")
    uploads = {"answers": f"{PARTICIPANT}_again.csv"}
    study.runs.create(kind="uploaded-answers", values={"exclude": [PARTICIPANT]}, uploads=uploads)
    return study


def test_erasing_leaves_their_id_in_no_table(mentioned):
    first = mentioned.listeners.first()
    for _ in range(2):
        erase(first)
    assert PARTICIPANT not in every_table()
    assert "virtanen" not in every_table()
    assert mentioned.listeners.last().reason == "lives with L001, and cheated"
    logged = list(mentioned.events.values_list("text", flat=True))
    assert (logged.count("Excluded L001."), logged.count("Erased L001.")) == (2, 1)
    with pytest.raises(InputError, match="erased"):
        exclude(first, f"{PARTICIPANT}, from a stale page")


def test_an_id_that_is_a_plain_word_goes_only_where_it_names_them(own, http):
    study = own()
    ApiListener(http, participant="test")
    keys = keys_of(study) | {"welcome": "A short test"}
    keys["parts"][0]["analysis"] = {"exclude": ["test"]}
    revise(study, keys, "ada")
    erase(study.listeners.get())
    study.refresh_from_db()
    assert study.protocol.parts[0].analysis["exclude"] == ["L001"]
    logged = " ".join(one.text for one in study.events.filter(kind="edited"))
    assert ("A short test" in logged, logged.count("test"), "L001" in logged) == (True, 1, True)


def test_the_log_of_a_deleted_study_names_no_participant(mentioned, api):
    api.delete(f"{API}?confirm=study")
    assert PARTICIPANT not in every_table()
    assert {one.text for one in Event.objects.filter(kind="excluded")} == {
        "Excluded L001.",
        "Excluded L002.",
    }


def test_an_upgrade_drops_the_reasons_that_earlier_erasures_left(own):
    study = own(opened=False)
    Event.objects.create(kind="excluded", text="Excluded L009: of a deleted study")
    study.log("excluded", "Excluded L001: is Aino")
    study.log("excluded", "Excluded L002: stays")
    study.log("erased", "Erased L001.")
    migration = import_module("earmark_experiments.apps.studies.migrations.0006_erased_reasons")
    migration.drop_reasons(apps, None)
    left = [one.text for one in Event.objects.filter(kind="excluded")]
    assert left == ["Excluded L009.", "Excluded L001.", "Excluded L002: stays"]
