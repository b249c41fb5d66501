"""Settings: each is documented, a malformed one is refused by name, and going public is safe."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from earmark.environment import SETTINGS
from earmark_analysis.errors import InputError

ROOT = Path(__file__).parents[2]
BUCKET = {
    "EARMARK_S3_URL": "http://127.0.0.1:1/earmark",
    "EARMARK_S3_ACCESS_KEY": "id",
    "EARMARK_S3_SECRET_KEY": "hunter2",
    "EARMARK_SECRET_KEY": "0123456789" * 5,
}


@pytest.fixture
def settings_with(monkeypatch):
    def settings_with(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(ROOT / "platform/earmark/settings.py")

    return settings_with


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EARMARK_PUBLIC_URL", "listen.example.org"),
        ("EARMARK_PUBLIC_URL", "https://example.org/earmark"),
        ("EARMARK_PUBLIC_URL", "https://example.org:port"),
        ("EARMARK_PUBLIC_URL", "https://"),
        ("EARMARK_PUBLIC_URL", "https://me:hunter2@example.org"),
        ("EARMARK_PUBLC_URL", "https://example.org"),
        ("EARMARK_PROXIES", "proxy.example.org"),
        ("EARMARK_SECRET_KEY", "hunter2"),
        ("EARMARK_SECRET_KEY", ""),
        ("EARMARK_WEB_PROCESSES", "0"),
        ("EARMARK_WEB_PROCESSES", "many"),
        ("DATABASE_URL", "hunter2"),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/earmark"),
        ("DATABASE_URL", "postgres://me:hunter2#@localhost/earmark"),
        ("DATABASE_URL", "postgres://me:hunter2@localhost"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@localhost/first"),
        ("EARMARK_S3_URL", "http://127.0.0.1:1"),
        ("EARMARK_S3_URL", ""),
        ("EARMARK_S3_ACCESS_KEY", ""),
        ("EARMARK_S3_SECRET_KEY", ""),
        ("EARMARK_S3_REGION", "far away"),
    ],
)
def test_a_malformed_setting_is_refused_by_name_without_its_value(settings_with, name, value):
    with pytest.raises(InputError, match=name) as refusal:
        settings_with(BUCKET | {name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_malformed_setting_stops_the_start(machine):
    site = machine(REDIS_URL="localhost")
    assert "REDIS_URL must be" in site.run("serve", "--port", site.port, status=2).stderr


@pytest.mark.parametrize(
    ("given", "origin", "host"),
    [
        ("https://Listen.Example.org:443/", "https://listen.example.org", "listen.example.org"),
        ("http://[2001:db8::7]:8000", "http://[2001:db8::7]:8000", "[2001:db8::7]"),
    ],
)
def test_hosts_and_cookies_follow_from_the_public_url(settings_with, given, origin, host):
    settings = settings_with({"EARMARK_PUBLIC_URL": given})
    assert (settings["CSRF_TRUSTED_ORIGINS"], settings["ALLOWED_HOSTS"][-1]) == ([origin], host)
    assert settings.get("SESSION_COOKIE_SECURE", False) == origin.startswith("https")


def test_djangos_checks_for_deployment_are_clean(machine):
    site = machine(EARMARK_PUBLIC_URL="https://listen.example.org")
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    subprocess.run(command, env=site.environment, check=True)


def test_every_setting_is_documented():
    docs = (ROOT / "docs/guides/deployment.md").read_text("utf-8")
    assert [name for name in SETTINGS if f"| `{name}` |" not in docs] == []
