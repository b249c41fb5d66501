"""The token stays secret, goes to one address, and spends only for its owner."""

import logging
import zipfile

import pytest
from django.apps import apps
from django.conf import settings as configured

from earmark import environment
from earmark.backups.writing import write_backup
from earmark_analysis.errors import InputError
from earmark_analysis.progress import unwatched
from earmark_experiments.apps.prolific.models import Credential
from earmark_experiments.services.prolific import offers, tokens
from earmark_experiments.services.prolific.client import Client, NoAnswerError
from earmark_experiments.services.prolific.polling import _poll
from tests.support.experimenters import API, HOME, account, logged_in, with_token
from tests.support.prolific_stand_in import StandIn


def test_no_test_can_call_the_real_prolific():
    assert configured.PROLIFIC_URL == environment.prolific_url() == ""
    with pytest.raises(InputError, match="turned off"):
        Client("a token of some kind")


@pytest.mark.parametrize("url", ["http://example.org/api", "https://a@example.org", "example.org"])
def test_an_address_that_would_show_the_token_is_refused(monkeypatch, url):
    monkeypatch.setenv("EARMARK_PROLIFIC_URL", url)
    with pytest.raises(InputError, match="EARMARK_PROLIFIC_URL"):
        environment.prolific_url()


def members(path):
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist()]


def test_the_token_is_in_no_table_log_page_export_or_backup(finished, prolific, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    client, api = logged_in(finished.user), with_token(finished.user)
    sent = {"action": "token", "token": prolific.token}
    pages = [client.post(f"{HOME}recruit/", sent, follow=True)]
    prolific.fail("/pay/", "refuse")
    with pytest.raises(InputError, match=r"Token \*\*\*"):
        finished.confirm(finished.bonus())
    prolific.fail("GET studies/ID/", "refuse")
    _poll(finished.recruitment)
    assert "Token ***" in caplog.text

    pages += map(client.get, [f"{HOME}{path}" for path in ("", "recruit/", "log/", "payments.csv")])
    pages += map(api.get, ["/api/v1/prolific/token", f"{API}/prolific", f"{API}/prolific/payments"])
    assert {page.status_code for page in pages} == {200}
    (tmp_path / "study.zip").write_bytes(client.get(f"{HOME}study.zip").getvalue())
    write_backup(tmp_path / "backup.zip", unwatched)
    outside = [caplog.text.encode(), *(page.getvalue() for page in pages)]
    outside += members(tmp_path / "study.zip") + members(tmp_path / "backup.zip")
    # Not even encrypted, since a backup may be kept beside the secret key.
    for secret in (prolific.token, Credential.objects.get().encrypted_token):
        assert not any(secret.encode() in content for content in outside)
    tables = [list(model._base_manager.values_list()) for model in apps.get_models()]
    assert prolific.token not in str(tables)


def test_the_token_follows_no_link_or_redirect(finished, prolific):
    prolific.page_size = 1
    with StandIn() as elsewhere:
        prolific.links_to = f"{elsewhere.url}submissions/"
        finished.follow()
        assert finished.recruitment.submissions.count() == 2
        prolific.fail("GET studies/ID/", "redirect")
        with pytest.raises(NoAnswerError):
            finished.follow()
        assert elsewhere.calls == []


def test_a_token_is_not_sent_to_an_address_that_it_was_not_pasted_for(finished, settings):
    with StandIn() as elsewhere:
        settings.PROLIFIC_URL = elsewhere.url
        with pytest.raises(InputError, match="Paste it again"):
            finished.follow()
        assert elsewhere.calls == []


def test_a_wrong_token_is_refused_and_the_earlier_one_stays(finished):
    for token, cause in [("not the one", "not a token"), ("not-the-right-one", "does not accept")]:
        with pytest.raises(InputError, match=cause):
            tokens.save_token(finished.user, token)
    finished.follow()


def test_calls_wait_out_throttling_and_give_up_on_nonsense(finished, prolific):
    prolific.fail("GET submissions/", "throttle", times=3)
    finished.follow()
    for how, times, cause in [("throttle", 4, "too busy"), ("garble", 1, "not understood")]:
        prolific.fail("GET submissions/", how, times)
        with pytest.raises(InputError, match=cause):
            finished.follow()
    assert finished.recruitment.submissions.count() == 2


def test_only_those_who_manage_a_study_spend_on_it_and_each_with_their_own(finished, prolific):
    study = finished.study
    tokens.save_token(viewer := account("viewer", study, "viewer"), prolific.token)
    with pytest.raises(InputError, match="not an editor"):
        offers.to_approve(study, viewer)
    with pytest.raises(InputError, match="no Prolific token"):
        offers.to_approve(study, account("editor", study, "editor"))
    study.members.filter(user=finished.user).update(role="viewer")
    calls = len(prolific.calls)
    with pytest.raises(InputError, match="not following"):
        finished.follow()
    assert len(prolific.calls) == calls
