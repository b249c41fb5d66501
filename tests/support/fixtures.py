"""Fixtures that tests of every package share."""

import itertools
import os

import httpx
import pytest

from tests.support.installation import Installation, read_csv
from tests.support.needs import program
from tests.support.studies import write_study

FILLED_BY_MIGRATE = ("auth_permission", "django_content_type")


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """As pytest-django's, whose flush takes longer than most tests, above all on PostgreSQL."""
    from django.db import connection, transaction

    with django_db_blocker.unblock():
        yield
        connection.close()
        with transaction.atomic(), connection.cursor() as cursor:
            for table in connection.introspection.django_table_names(only_existing=True):
                if table not in FILLED_BY_MIGRATE:
                    cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        connection.close()


@pytest.fixture
def http(transactional_db):
    """The application in this process."""
    from django.core.wsgi import get_wsgi_application

    from earmark_experiments.web.listeners.fast_path import with_fast_path

    transport = httpx.WSGITransport(with_fast_path(get_wsgi_application()))
    with httpx.Client(transport=transport, base_url="http://localhost") as client:
        yield client


@pytest.fixture
def load(transactional_db, tmp_path, settings):
    """Loads a study into this process's database. It takes the keys of `write_study`."""
    from earmark_experiments.protocol.checked_study import check_study_file
    from earmark_experiments.services.studies.from_file import load_study

    settings.MEDIA_ROOT = tmp_path / "files"
    numbers = itertools.count()

    def load(path=None, *, opened=True, **keys):
        path = path or write_study(tmp_path / f"study-{next(numbers)}", **keys)
        return load_study(check_study_file(path), opened=opened)

    return load


@pytest.fixture
def exported(tmp_path):
    """The rows of responses.csv, or of another table, for a study in this process."""
    from earmark_experiments.services.datasets.stored import stored_dataset
    from earmark_experiments.services.datasets.tables import write_answers

    def exported(study, table="responses"):
        study.refresh_from_db()
        write_answers(stored_dataset(study), tmp_path / "export")
        return read_csv(tmp_path / "export" / f"{table}.csv")

    return exported


@pytest.fixture(scope="module")
def new_installation(tmp_path_factory, pytestconfig):
    made = []

    def new_installation(**environment):
        if pytestconfig.postgres and "DATABASE_URL" not in environment:
            environment["DATABASE_URL"] = pytestconfig.postgres.new_database()
        made.append(Installation(tmp_path_factory.mktemp("installation"), **environment))
        return made[-1]

    yield new_installation
    for installation in made:
        installation.close()


@pytest.fixture
def installation(new_installation):
    installation = new_installation()
    yield installation
    installation.close()


@pytest.fixture(scope="module")
def server(new_installation):
    """One running installation for a module's tests, which give their studies their own slugs."""
    installation = new_installation()
    installation.serve()
    return installation


@pytest.fixture(scope="module")
def browser_arguments():
    return []


@pytest.fixture(scope="module")
def browser(browser_arguments):
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or program(
        "chromium", "chromium-browser", "google-chrome"
    )
    with sync_playwright() as playwright:
        arguments = ["--disable-quic", *browser_arguments]
        browser = playwright.chromium.launch(executable_path=chromium, args=arguments)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page in a fresh profile. The test fails if its script throws or breaks its policy."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        yield context.new_page()
    assert not faults
