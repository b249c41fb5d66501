import re
from pathlib import Path

from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from tests.support.experimenters import API


def test_the_schema_is_valid_and_the_docs_name_each_of_its_endpoints(http):
    GENERATOR_STATS.reset()
    schema = http.get("/api/v1/schema").json()
    validate_schema(schema)
    assert not GENERATOR_STATS
    assert set(schema["paths"]["/api/v1/studies/{slug}/listeners"]) == {"get", "post"}
    docs = (Path(__file__).parents[4] / "docs/reference/api.md").read_text("utf-8")
    for path in schema["paths"]:
        name = re.sub(r"^/api/v1(/studies/\{slug\})?", "", path)
        if name and not re.match(r"/(listener\b|audio)", name):
            assert f"`{name}`" in docs


def test_lists_come_in_pages(own, api):
    own()
    first = api.get(f"{API}/stimuli?page_size=5").json()
    second = api.get(first["next"]).json()
    assert (first["count"], second["next"]) == (9, None)
    assert len({clip["file"] for clip in first["results"] + second["results"]}) == 9


def test_a_misspelt_key_is_refused_with_the_cure(own, api):
    own(opened=False)
    for reply in (
        api.post("/api/v1/studies", {"titel": "a"}, "application/json"),
        api.patch(f"{API}/protocol", {"titel": "a"}, "application/json"),
    ):
        assert reply.status_code == 400
        assert "Did you mean 'title'?" in reply.json()["message"]
