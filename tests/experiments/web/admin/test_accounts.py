import re

import pytest
from axes.models import AccessAttempt
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from earmark.cli import main
from earmark.environment import proxies
from tests.support.experimenters import HOME, text

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def quick_hashes(transactional_db, settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr("earmark.home.start_django", lambda: None)


def earmark_account(name, password=PASSWORD):
    return CliRunner().invoke(main, ["account", name, "--password", password])


def log_in(name, password=PASSWORD, **origin):
    client = Client(**origin)
    reply = client.post("/admin/login/", {"username": name, "password": password}, follow=True)
    return client, reply


def test_only_the_first_account_is_an_administrators(load):
    load()
    earmark_account("first"), earmark_account("second")
    assert HOME in text(log_in("first")[1])
    assert "no studies yet" in text(log_in("second")[1])
    assert earmark_account("third", "123").exit_code == 2


def test_djangos_own_superuser_makes_accounts_that_can_log_in(load, monkeypatch):
    load()
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    call_command("createsuperuser", interactive=False, username="root", email="", verbosity=0)
    client, page = log_in("root")
    assert HOME in text(page)
    new = {"username": "bob", "password1": PASSWORD, "password2": PASSWORD}
    assert "bob" in text(client.post("/admin/auth/user/add/", new, follow=True))
    assert "no studies yet" in text(log_in("bob")[1])


def test_logins_are_limited_by_name_and_address_until_a_reset_and_no_address_is_kept():
    earmark_account("ada"), earmark_account("bob")
    for _ in range(5):
        log_in("ada", "wrong")
    assert log_in("ada")[1].status_code == 429
    assert "Studies" in text(log_in("bob")[1])
    assert "Studies" in text(log_in("ada", REMOTE_ADDR="192.0.2.7")[1])
    assert log_in("ada", HTTP_X_FORWARDED_FOR="192.0.2.7")[1].status_code == 429
    assert "127.0.0.1" not in str(list(AccessAttempt.objects.values()))
    earmark_account("ada", "another long password")
    assert "Studies" in text(log_in("ada", "another long password")[1])


def test_one_address_that_tries_many_names_is_locked_unless_all_may_share_it(settings, monkeypatch):
    def status(forwarded):
        return log_in("ada", HTTP_X_FORWARDED_FOR=forwarded)[1].status_code

    def try_names():
        for number in range(3):
            log_in(f"guess{number}", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}, 2001:db8::{number}")

    monkeypatch.setattr("earmark_experiments.web.admin.logins.MOST_FOR_AN_ADDRESS", 3)
    earmark_account("ada")
    try_names()
    assert status("2001:db8::9") == 200
    monkeypatch.setenv("EARMARK_PUBLIC_URL", "https://example.org")
    settings.PROXIES = proxies()
    try_names()
    assert (status("2001:db8::9"), status("2001:db8:1::9")) == (429, 200)


@pytest.mark.parametrize(
    ("named", "proxy"), [("", "127.0.0.1"), ("10.0.0.0/24", "::ffff:10.0.0.5")]
)
def test_a_proxy_without_https_is_believed_and_nobody_else(settings, monkeypatch, named, proxy):
    def status(peer, forwarded, password=PASSWORD):
        reply = log_in("ada", password, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)[1]
        return reply.status_code

    monkeypatch.setenv("EARMARK_PUBLIC_URL", "http://lab.example.org")
    monkeypatch.setenv("EARMARK_PROXIES", named)
    settings.PROXIES = proxies()
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    earmark_account("ada")
    for number in range(5):
        status(proxy, f"198.51.100.{number}, 192.0.2.1", "wrong")
        status("10.0.1.9", f"198.51.100.{number}", "wrong")
    assert status(proxy, "192.0.2.1") == status("10.0.1.9", "192.0.2.2") == 429
    assert status(proxy, "192.0.2.2") == 200


def test_a_token_is_shown_once_and_works_until_it_or_its_account_is_revoked(client, ada):
    def status(token):
        return (
            Client()
            .get("/api/v1/studies", headers={"Authorization": f"Bearer {token}"})
            .status_code
        )

    first, second = (
        re.search(r"earmark_[\w-]{40,}", text(client.post("/admin/tokens/", {"name": name})))[0]
        for name in ("first", "second")
    )
    assert first not in text(client.get("/admin/tokens/"))
    assert first not in str(list(ada.api_tokens.values()))
    client.post("/admin/tokens/", {"revoke": ada.api_tokens.get(name="first").pk})
    assert (status(first), status(second)) == (401, 200)
    User.objects.update(is_active=False)
    assert status(second) == 401
