"""Pages cost the same number of queries, and stay small, however large the study."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from earmark_experiments.apps.studies.models import Study
from tests.support.experimenters import body
from tests.support.large_study import PAGES, answered_study


def cost(client, url):
    with CaptureQueriesContext(connection) as queries:
        size = len(body(client.get(url)))
    return len(queries), size


@pytest.mark.parametrize(("clips", "listeners"), [(7287, 13), (12, 300)])
@pytest.mark.slow
def test_query_counts_do_not_grow(client, ada, clips, listeners):
    answered_study(ada, "small", clips=6, listeners=2)
    small = {page: cost(client, page.format("small"))[0] for page in PAGES}
    answered_study(ada, "large", clips=clips, listeners=listeners)
    assert Study.objects.count() == 2
    large = {page: cost(client, page.format("large")) for page in PAGES}
    assert {page: queries for page, (queries, _) in large.items()} == small
    assert max(size for _, size in large.values()) < 200_000
