"""The benchmark of stopping early takes a shortcut, which must decide as a study does."""

import numpy as np

from benchmarks.simulated_ratings import latin_square, rate
from benchmarks.stopping_replay import OPTIONS, Rule, analyzed, looks_up_to
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.interim import look_at


def test_a_panel_that_is_analyzed_once_stops_where_a_study_would():
    panel, looks, margin = rate(latin_square(16, 2), np.random.default_rng(0)), looks_up_to(16), 0.9
    panel["answer"] += np.random.default_rng(1).normal(0, 0.1, len(panel))
    rule = Rule.of(analyzed(panel, 16)[None], looks)
    # Just either side of each boundary of the second look.
    edges = np.array([rule.to_show[0, 1], margin - rule.to_rule_out[0, 1]])
    gaps = np.add.outer(edges, [-0.001, 0.001]).ravel() - rule.error[0, 1]
    shares = (
        look_at(load_part(panel.query("listener < 4"), "rating", None, OPTIONS), (), 0.25)[0],
    )
    verdicts = []
    for gap in gaps:
        half = panel.assign(answer=panel["answer"] + gap * (panel["system"] == 0)).query(
            "listener < 8"
        )
        part = load_part(half, "rating", None, OPTIONS | {"margin": margin})
        verdicts.append(look_at(part, shares, 0.5)[1]["verdict"].item())
    assert verdicts == ["undecided", "shown", "ruled out", "undecided"]
    assert (rule.run(gaps, margin)[0, 0] == 8).tolist() == [False, True, True, False]
