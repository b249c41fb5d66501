"""Every action of the admin, sent twice, from a stale page, and from two threads at once."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from earmark_experiments.apps.accounts import receipts
from earmark_experiments.apps.accounts.models import Receipt
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.prolific.models import Payment
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific.money import plain
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.services.studies.editing import move_part
from tests.support.experimenters import HOME, Form, account, logged_in, text, upload, work
from tests.support.listeners import ApiListener
from tests.support.prolific_stand_in import stand_in_for
from tests.support.rounds import MOS, in_rounds, take_round
from tests.support.studies import RATING

PASSWORD = "correct horse battery"
#: They take any method, and change nothing but the login.
MERE_PAGES = {"studies", "server-log"} | {
    f"admin:{name}"
    for name in (
        *("index", "app_list", "login", "logout", "password_change_done", "autocomplete"),
        *("jsi18n", "view_on_site", "auth_user_changelist", "auth_user_history"),
    )
}
#: A repeat may write these. Erasing again, for one, asks the worker to sweep again.
BOOKKEEPING = {"Receipt", "Session", "Leftover", "Erasure"}
THREE = [RATING | {"name": name} for name in ("one", "two", "three")]


def named_routes(patterns, space=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from named_routes(pattern.url_patterns, space + inner)
        elif pattern.name:
            yield space + pattern.name, pattern.callback


def action_routes():
    """Every route under /admin/ that may change something."""
    admin = [one for one in get_resolver().url_patterns if str(one.pattern) == "admin/"]
    return {
        name
        for name, view in named_routes(admin)
        if name not in MERE_PAGES and not getattr(view, "changes_nothing", False)
    }


def ticket_on(client, url):
    return re.search(r'name="ticket" value="(.*?)"', text(client.get(url)))[1]


def stored():
    models = [model for model in apps.get_models() if model.__name__ not in BOOKKEEPING]
    return [list(model._base_manager.order_by("pk").values_list()) for model in models]


class Sender:
    """Does each action as a careless user would, and notes its route."""

    def __init__(self, client):
        self.client, self.routes = client, set()

    def __call__(self, path, fields=None, *, adds=False, **files):
        """An action that `adds` something is wanted again when it comes from another page."""
        url = path if path.startswith("/") else HOME + path
        page = f"{HOME}design/" if url.startswith(HOME) else "/admin/"
        own, other_tab = ticket_on(self.client, page), ticket_on(self.client, page)

        def send(ticket):
            sent = {name: upload(*file) for name, file in files.items()}
            return self.client.post(url, (fields or {}) | sent | {"ticket": ticket}, follow=True)

        before = stored()
        send(own)
        after = stored()
        assert after != before, f"{url} did nothing"
        assert "sent already" in text(send(own)), url
        assert stored() == after, f"{url} acted on a repeat"
        if not adds:
            assert send(other_tab).status_code in (200, 404), url
            assert stored() == after, f"{url} acted from a stale page"
        self.routes.add(resolve(url.partition("?")[0]).view_name)

    def form(self, path, changes):
        self(path, Form(self.client, path).fields | changes)


def build_a_draft(send, study, clip):
    send("design/parts/1/move/", {"how": "remove"})
    send("design/parts/1/move/", {"how": "down"})
    send.form(f"{HOME}design/settings/", {"keys.title": "Twice"})
    send.form(f"{HOME}design/parts/1/", {"keys.question": "How good?"})
    send.form(f"{HOME}design/parts/new/?paradigm=rating", {"keys.name": "new"})
    send("design/loudness/", {"target": "-23"})
    send("stimuli/upload/", adds=True, files=("extra.wav", clip.read_bytes()))
    work()
    study.refresh_from_db()
    send("stimuli/mend/", {"cure": clip_problems(study)[0].cures[0].key})
    send(f"stimuli/{study.stimuli.get(file='extra.wav').pk}/", {"remove": ""})
    send("stimuli/attributes/", {"pattern": "{name}.wav"})
    send("sharing/delete/")


def run_a_study(send, study, http):
    send("open/")
    send("pause/")
    send("reopen/")
    take_round(http, study.lists.count())
    send("rounds/advance/")
    send("add-listeners/", {"listeners": 1})
    ApiListener(http)
    last = study.listeners.count()
    send("listeners/invitations/", {"names": "Aino"})
    send("listeners/invitations/", {"cancel": last + 1})
    for fields in ({"reason": "Noise"}, {"restore": ""}, {"erase": "", "confirm": f"L{last:03}"}):
        send(f"listeners/{last}/", fields)
    send("analyses/rehearsal/", Form(send.client, f"{HOME}analyses/rehearsal/").fields, adds=True)
    study.jobs.update(state="failed")
    for fields in ({}, {"delete": ""}):
        send(f"analyses/{study.runs.get().pk}/", fields)
    send("close/")
    scores = f"file,utmos\n{study.stimuli.first().file},3.5".encode()
    send("stimuli/add-attributes/", table=("scores.csv", scores))
    send("report/", adds=True)
    send("sharing/", {"username": "bob", "role": "viewer"})
    send("sharing/", {"remove": "bob"})


def recruit(send, study, prolific):
    send("recruit/", {"action": "set-up"})
    send("open/")
    send("recruit/", {"action": "token", "token": prolific.token}, adds=True)
    send("recruit/", {"action": "draft", "hourly": "9", "devices": "desktop"}, adds=True)
    send("recruit/", {"action": "publish", "budget": "10"}, adds=True)
    offer = Payment.objects.get()
    send(f"recruit/confirm/?payment={offer.key}", {"amount": plain(offer.amount)})
    send("recruit/submissions/", {"action": "check"}, adds=True)
    send("recruit/", {"action": "forget"})
    study.delete()


def analyze_a_file(send, ada):
    table = ("pilot.csv", b"rater,system,answer\na,x,1\n")
    asked = {"paradigm": "rating", "preview": ""}
    send("/admin/analyses/uploaded-answers/", asked, adds=True, file=table)
    work()
    draft = f"/admin/analyses/{ada.runs.get().pk}/"
    for changes in ({"missing": "9"}, {"start": ""}):
        send.form(draft, changes)
        Job.objects.filter(study=None).update(state="failed")
    for fields in ({}, {"delete": ""}):
        send(draft, fields)


def manage_the_server(send, ada):
    send("/admin/new/", {"title": "Another", "template": "rating"}, adds=True)
    send("/admin/tokens/", {"name": "script"}, adds=True)
    send("/admin/tokens/", {"revoke": ada.api_tokens.get().pk})
    send("/admin/auth/user/add/", {"username": "cy", "password1": PASSWORD, "password2": PASSWORD})
    cy = f"/admin/auth/user/{User.objects.get(username='cy').pk}"
    send.form(f"{cy}/change/", {"email": "cy@example.org"})
    new = dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], PASSWORD * 2)
    send(f"{cy}/password/", new, adds=True)
    send(f"{cy}/delete/")
    send("/admin/password_change/", new | {"old_password": PASSWORD})


@pytest.mark.slow
def test_every_action_is_safe_to_repeat_and_to_send_from_a_stale_page(
    ada, own, http, settings, tmp_path
):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    ada.is_superuser = True
    ada.set_password(PASSWORD)
    ada.save()
    account("bob")
    send = Sender(logged_in(ada))
    build_a_draft(send, own(opened=False, parts=THREE), next(tmp_path.rglob("*.wav")))
    own(opened=False, **in_rounds() | {"rounds": None})
    send("rounds/", {"part": MOS["name"], "hours": 1})
    Study.objects.get().delete()
    with stand_in_for(settings) as prolific:
        recruit(send, own(opened=False), prolific)
    run_a_study(send, own(opened=False, **in_rounds(advance="manual")), http)
    analyze_a_file(send, ada)
    manage_the_server(send, ada)
    assert send.routes == action_routes(), "Add each new action to the steps above."


def at_once(ada, url, sent):
    clients, start = [logged_in(ada) for _ in sent], threading.Barrier(len(sent))

    def send(client, fields):
        start.wait()
        try:
            return client.post(url, fields).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(sent)) as pool:
        return list(pool.map(send, clients, sent))


@pytest.mark.parametrize(("has_receipts", "made"), [(True, 1), (False, 4)])
def test_of_racing_repeats_one_acts(ada, client, monkeypatch, has_receipts, made):
    if not has_receipts:
        monkeypatch.setattr(receipts, "claim", lambda *_: None)
    fields = {"name": "script", "ticket": ticket_on(client, "/admin/tokens/")}
    statuses = at_once(ada, "/admin/tokens/", [fields] * 4)
    assert statuses.count(200) == ada.api_tokens.count() == made


def test_of_racing_tabs_one_removes_a_part(ada, own, client):
    own(opened=False, parts=THREE)
    sent = [{"how": "remove", "ticket": ticket_on(client, f"{HOME}design/")} for _ in range(3)]
    assert at_once(ada, f"{HOME}design/parts/1/move/", sent) == [302] * 3
    assert list(Study.objects.get().protocol.parts_by_name) == ["two", "three"]


def test_of_racing_tabs_one_deletes_a_study_and_none_fails(ada, own, client):
    own(opened=False)
    sent = [{"ticket": ticket_on(client, HOME)} for _ in range(3)]
    assert sorted(at_once(ada, f"{HOME}sharing/delete/", sent)) == [302, 404, 404]


def test_a_refused_form_may_be_sent_again(own, client):
    own(opened=False)
    fields = {"username": "bob", "role": "viewer", "ticket": ticket_on(client, HOME)}
    assert "no account" in text(client.post(f"{HOME}sharing/", fields, follow=True))
    bob = account("bob")
    client.post(f"{HOME}sharing/", fields)
    assert bob.memberships.exists()


def test_a_repeat_of_what_never_ended_does_not_act_or_wait_for_ever(ada, client, monkeypatch):
    monkeypatch.setattr(receipts, "PATIENCE_SECONDS", 0)
    fields = {"name": "script", "ticket": ticket_on(client, "/admin/tokens/")}
    client.post("/admin/tokens/", fields)
    Receipt.objects.update(location="")
    assert "has not ended" in text(client.post("/admin/tokens/", fields, follow=True))
    assert ada.api_tokens.count() == 1


def test_a_parts_form_follows_its_part_and_never_saves_over_another(own, client):
    def save(form, question):
        fields = form.fields | {"keys.question": question}
        asked = client.post(form.url, fields, follow=True)
        assert "Save again" in text(asked)
        assert Form(client, asked.redirect_chain[-1][0], asked).send() is None
        return {part.name: part.question for part in Study.objects.get().protocol.parts}

    study = own(opened=False, parts=THREE)
    first, second = (Form(client, f"{HOME}design/parts/{number}/") for number in (1, 2))
    usual = study.protocol.parts[0].question
    move_part(study, 0, None, "")
    # A script redraws a form in place, so the page keeps its old address.
    redrawn = client.post(first.url, first.fields | {"do": ""}, follow=True)
    first = Form(client, first.url, redrawn)
    assert save(second, "Moved?") == {"two": "Moved?", "three": usual}
    assert save(first, "Removed?") == {"two": "Moved?", "three": usual, "one": "Removed?"}


def test_a_page_of_a_deleted_study_does_not_act_on_its_namesake(own, client):
    study = own(opened=False)
    ticket = ticket_on(client, HOME)
    study.delete()
    own()
    client.post(f"{HOME}listeners/invitations/", {"names": "Aino", "ticket": ticket})
    assert not Study.objects.get().listeners.exists()


def test_a_form_from_an_ended_or_earlier_login_leads_back_to_its_page(ada, own):
    own()
    client = Client(enforce_csrf_checks=True, headers={"Referer": f"http://testserver{HOME}"})
    client.force_login(ada)
    fields = {name: values[0] for name, values in Form(client, HOME).fields.items()}
    del client.cookies["sessionid"]
    assert client.post(f"{HOME}close/", fields).url == f"{reverse('admin:login')}?next={HOME}"
    client.force_login(ada)
    client.cookies["csrftoken"] = "x" * 32
    assert "earlier login" in text(client.post(f"{HOME}close/", fields, follow=True))
    foreign = client.post(f"{HOME}close/", fields, headers={"Origin": "http://example.org"})
    assert (foreign.status_code, Study.objects.get().state) == (403, "open")
