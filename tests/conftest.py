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


def pytest_configure(config):
    stack = ExitStack()
    config.add_cleanup(stack.close)
    for name in list(os.environ):
        ours = name.startswith("EARMARK_") and name != "EARMARK_REFERENCE_DATA"
        if ours or name in ("DATABASE_URL", "REDIS_URL"):
            del os.environ[name]
    os.environ["EARMARK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
    os.environ["DJANGO_SETTINGS_MODULE"] = "earmark.settings"
    config.postgres = None
    if config.getoption("database") == "postgresql":
        from tests.support.postgres import Postgres

        config.postgres = stack.enter_context(Postgres())
        os.environ["DATABASE_URL"] = config.postgres.url("postgres")
    django.setup()


def pytest_collection_modifyitems(config, items):
    # Files that start servers and commands go first, so that quick ones fill the end of a run.
    slow = {item.path for item in items if {"new_installation", "machine"} & {*item.fixturenames}}
    items.sort(key=lambda item: (item.path not in slow, item.path))
    if config.postgres:
        storing = {"transactional_db", "new_installation"}
        config.hook.pytest_deselected(items=[i for i in items if not storing & {*i.fixturenames}])
        items[:] = [item for item in items if storing & {*item.fixturenames}]


@pytest.fixture(scope="session")
def django_db_modify_db_settings(tmp_path_factory, django_db_modify_db_settings_parallel_suffix):
    """One for each worker, and SQLite's on a file, since in memory it locks quite differently."""
    from django.conf import settings

    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("sqlite3"):
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")
