"""These tests choose their own database, and so run once, without `--database postgresql`."""

from contextlib import ExitStack, closing

import pytest

from tests.support.installation import Installation
from tests.support.needs import missing
from tests.support.postgres import Postgres, initdb


@pytest.fixture(scope="session")
def postgres():
    if not initdb():
        missing("PostgreSQL's initdb is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """Makes an installation with a home of its own, and these settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            closing(Installation(tmp_path_factory.mktemp("machine"), **settings))
        )
