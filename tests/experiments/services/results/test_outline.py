import pytest

from earmark_experiments.services.reports.outline import Outline

RESULTS = {
    "mos": ["a", "a (round 2)", "ab", "ab (round 2)"],
    "scales": ["a (quality) (f)", "a (quality) (m)", "a (accent) (f)"],
    "pairs": ["a / b (f)", "a / c (f)", "b / c (f)", "a / b (m)"],
    "voices": ["N/SF", "SF/N", "N/N"],
}


@pytest.mark.parametrize(
    ("part", "name", "keys", "found"),
    [
        ("mos", "a", {"round": "1"}, ["a"]),
        ("mos", "a", {"round": "2"}, ["a (round 2)"]),
        ("scales", "a", {"scale": "quality", "group": "m"}, ["a (quality) (m)"]),
        ("scales", "a", {"scale": "quality"}, ["a (quality) (f)", "a (quality) (m)"]),
        ("pairs", "b", {"group": "f"}, ["a / b (f)", "b / c (f)"]),
        ("pairs", "b/a", {"group": "m"}, ["a / b (m)"]),
        ("voices", "SF/N", {}, ["SF/N"]),
        ("voices", "overall", {}, RESULTS["voices"]),
        ("voices", "absent", {}, []),
    ],
)
def test_a_cell_of_the_main_table_finds_its_own_clips(part, name, keys, found):
    clips = {name: {result: [] for result in own} for name, own in RESULTS.items()}
    assert Outline({}, clips).results_of(part, name, keys) == found
