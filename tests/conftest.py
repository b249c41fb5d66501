"""Gives the tests a home and a database of their own, whatever the environment says."""

import os
import tempfile
from contextlib import ExitStack

import django
import pytest

pytest_plugins = ["tests.support.fixtures"]


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=["sqlite", "postgresql"],
        default="sqlite",
        help="postgresql runs just the tests that store anything, on a throwaway server",
    )
    parser.addoption("--slow", action="store_true", help="run the slow tests too")


def pytest_configure(config):
    stack = ExitStack()
    config.add_cleanup(stack.close)
    for name in list(os.environ):
        ours = name.startswith("EARMARK_") and name != "EARMARK_REFERENCE_DATA"
        if ours or name in ("DATABASE_URL", "REDIS_URL"):
            del os.environ[name]
    os.environ["EARMARK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
    # Commands and servers inherit it. A test that needs Prolific names its own stand-in.
    os.environ["EARMARK_PROLIFIC_URL"] = "off"
    os.environ["DJANGO_SETTINGS_MODULE"] = "earmark.settings"
    config.postgres = None
    if config.getoption("database") == "postgresql":
        from tests.support.postgres import Postgres

        config.postgres = stack.enter_context(Postgres())
        os.environ["DATABASE_URL"] = config.postgres.url("postgres")
    # The workers already fill the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    django.setup()


def is_slow(item):
    """Any test that starts a command, a server or a browser is, unless it shows the main job."""
    starts = {"new_installation", "machine", "browser", "driver"} & {*item.fixturenames}
    return not item.get_closest_marker("main_job") and (starts or item.get_closest_marker("slow"))


def pytest_collection_modifyitems(config, items):
    def keep(wanted):
        config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
        items[:] = filter(wanted, items)

    # Files with slow tests go first, so that quick ones fill the end of a run.
    slow = {item.path for item in items if is_slow(item)}
    items.sort(key=lambda item: (item.path not in slow, item.path))
    if not (config.getoption("slow") or config.getoption("file_or_dir")):
        keep(lambda item: not is_slow(item))
    for item in items:
        # Tracing makes a simulation take half as long again, and shows little that others do not.
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.no_cover)
    if config.postgres:
        keep(lambda item: {"transactional_db", "new_installation"} & {*item.fixturenames})
        # The papers' examples and the guides are about what they print, which no database changes.
        keep(lambda item: item.path.name not in ("test_examples.py", "test_guides.py"))
        # Nor does one change who may see a page, the machine listener, or a tunnel.
        others = ("test_permissions.py", "test_machine_listener.py")
        keep(lambda item: item.path.name not in others)
        keep(lambda item: "cloudflared" not in item.fixturenames)
        # Of Prolific's tests, those of paying hold the races and the backups.
        keep(lambda item: item.path.parent.name != "prolific" or item.path.name == "test_paying.py")
        # What a page does is the same on any database, so only the main job needs a browser here.
        keep(lambda item: "browser" not in item.fixturenames or item.get_closest_marker("main_job"))


@pytest.fixture(scope="session")
def django_db_modify_db_settings(tmp_path_factory, django_db_modify_db_settings_parallel_suffix):
    """One for each worker, and SQLite's on a file, since in memory it locks quite differently."""
    from django.conf import settings

    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("sqlite3"):
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")


@pytest.fixture
def quickly(monkeypatch):
    """Figures and the PDF take most of a report's time."""
    files = "earmark_analysis.renderers.files"
    monkeypatch.setattr(f"{files}.draw_svg", lambda *_, **__: "<svg/>")
    for name in ("report", "figure"):
        monkeypatch.setattr(f"{files}.Typesetter.{name}", lambda *_: b"")
