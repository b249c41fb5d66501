import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from scipy.spatial.distance import pdist

from benchmarks.simulated_pairs import map_study
from earmark_analysis import analyze, analyze_study
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.document.blocks import Figure
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.rigidity import is_fixed


def mapped(answers):
    """The table, and the caption of its figure."""
    report = analyze(answers, "same-different")
    sections = [section for chapter in report.document().chapters for section in chapter.sections]
    figures = [b for section in sections for b in section.blocks if isinstance(b, Figure)]
    return report.tables.get("map"), "".join(f.caption for f in figures if "Sammon" in f.caption)


def study(seed=0, **design):
    return map_study(np.random.default_rng(seed), **design)


@pytest.mark.parametrize(
    ("pairs", "fixed"),
    [
        ("01 02 03 04 12 23 34 41", True),  # A wheel.
        ("01 02 03 12 13 23 24 25 34 35 45", False),  # Two halves, hinged on 2 and 3.
        ("01 12 20 34 45 53 03 14 25", False),  # A prism: rigid, but in several shapes.
        ("01 02 03 12 13 23 45 46 47 56 57 67", False),  # Two islands.
    ],
)
def test_rigidity_of_known_graphs(pairs, fixed):
    first, second = np.array([list(pair) for pair in pairs.split()], dtype=int).T
    known = np.zeros((second.max() + 1,) * 2, dtype=bool)
    known[first, second] = known[second, first] = True
    assert is_fixed(known) == fixed


def test_a_large_band_of_pairs_is_fixed():
    apart = np.abs(np.subtract.outer(*[np.arange(60)] * 2))
    assert is_fixed((apart > 0) & (apart <= 4))
    assert not is_fixed((apart > 0) & (apart <= 2))


def test_the_held_out_fit_falls_and_the_circles_grow_as_pairs_go_missing():
    (whole, _), (half, _) = (mapped(study(listeners=40, heard=share)[0]) for share in (1, 0.55))
    assert half["stress"][0] < whole["stress"][0]
    assert half["held_out_r"][0] < whole["held_out_r"][0]
    assert half["radius"].mean() > whole["radius"].mean()


@pytest.mark.parametrize("seed", range(4))
def test_a_quarter_of_the_pairs_gives_no_map(seed):
    assert mapped(study(seed, heard=0.25)[0]) == (None, "")


def test_most_of_the_pairs_give_a_true_map():
    answers, places = study(heard=0.8)
    points, caption = mapped(answers)
    assert "Sammon" in caption
    assert "means little" not in caption
    assert np.corrcoef(pdist(points[["x", "y"]]), pdist(places))[0, 1] > 0.9


def test_guesses_give_circles_as_wide_as_the_map_and_predict_nothing():
    answers, _ = study(points=12)
    answers["answer"] = np.random.default_rng(0).choice(["same", "different"], len(answers))
    points, caption = mapped(answers)
    assert "means little" in caption
    assert points["radius"].mean() > np.hypot(points["x"], points["y"]).mean()
    assert abs(points["held_out_r"][0]) < 0.2


@pytest.mark.parametrize("listeners", [1, 2])
def test_the_smallest_studies_are_reported(listeners):
    answers, _ = study(points=3, listeners=listeners)
    assert len(mapped(answers)[0]) == 3


def test_kinds_color_the_map_and_a_target_shades_it():
    answers, _ = study(points=5)
    a, b, c, d, e = sorted(set(answers["first"]) | set(answers["second"]))
    report = analyze(answers, "same-different", kinds=f"x={a}|{b}, y={c}|typo", target=e)
    sections = [section for chapter in report.document().chapters for section in chapter.sections]
    figures = {f.name.strip(): f for s in sections for f in s.blocks if isinstance(f, Figure)}
    points = report.tables["map"].set_index("name")
    figures["map"].draw(canvas := Canvas())
    (axes,) = canvas.axes
    legend = [label.get_text() for label in axes.get_legend().texts]
    drawn = {kind: list(line.get_xdata()) for kind, line in zip(legend, axes.lines, strict=False)}
    kinds = {"none": [d, e], "x": [a, b], "y": [c]}
    assert drawn == {kind: list(points["x"][names]) for kind, names in kinds.items()}
    assert "also names typo" in figures["map"].caption
    figures[f"map-by-score {e}"].draw(canvas := Canvas())
    scores = report.tables["similarity_to_target"].set_index("name")["percent_same"]
    shades = canvas.axes[0].collections[0].get_array().filled(np.nan)
    np.testing.assert_equal(shades, scores.reindex(points.index).to_numpy())
    with pytest.raises(InputError, match="listed twice"):
        analyze(answers, "same-different", kinds={"x": [a], "y": [a]})


def test_a_study_that_lacks_a_templates_target_keeps_its_results_and_is_told():
    answers = study(points=4)[0].astype(str).assign(part="map")
    part = PartContext("map", "same-different", "Same?", options={"target": "T"})
    report = analyze_study(answers, StudyContext("Study", [part]))
    assert len(report.tables["map/map"]) == 4
    assert "“T” in target" in repr(report.document())
