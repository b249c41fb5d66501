import pytest

from tests.support.installation import Installation
from tests.support.studies import grid, write_study


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server on SQLite, for tests of the pages, which another database would not change."""
    installation = Installation(tmp_path_factory.mktemp("site"))
    installation.serve()
    yield installation
    installation.close()


@pytest.fixture(scope="session")
def publish(site):
    """Opens a study on `site`, and gives its link. It takes the keys of `write_study`."""

    def publish(slug, **keys):
        site.run("load", write_study(site.folder / slug, slug=slug, **keys), "--open")
        return f"{site.origin}/s/{slug}/"

    return publish


@pytest.fixture(scope="session")
def link(publish):
    """To a rating study of two trials, with room for every test's listeners."""
    ending = {"finished": {"code": "C1A2B3", "url": "https://example.org/done"}}
    return publish("short", rows=grid()[:2], seconds=0.4, listeners=50, completion=ending)
