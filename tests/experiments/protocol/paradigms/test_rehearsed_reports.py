"""Simulated listeners give speeded, typed and spoken parts something to report."""

import re

import pytest
from matplotlib.figure import Figure as Canvas

from earmark_analysis.document.blocks import Figure
from earmark_analysis.reports.analysis import load_part
from earmark_experiments.services.reports.rehearsal import rehearse
from tests.support.datasets import responses_frame
from tests.support.studies import grid

# The attribute shares its name with a column of the export.
ROWS = [
    row | {"text": "one two three four five"}
    for row in grid(system=["a", "b"], position=["10", "20", "30", "40", "50"])
]
CONTINUUM = {"paradigm": "classification", "labels": ["ba", "pa"], "continuum": "position"}


@pytest.mark.parametrize(
    ("keys", "name", "finding"),
    [
        (CONTINUUM, "identification", r"“ba” and “pa” lay at position (2[6-9]|3[0-3])\."),
        (CONTINUUM | {"timing": {"deadline_ms": 700}}, "reaction_times", "deadline was missed"),
        ({"paradigm": "transcription"}, "scores", "had the lowest word error rate"),
        ({"paradigm": "recording"}, "levels", "3 speakers recorded 60 takes"),
    ],
)
def test_a_rehearsal_has_findings_and_figures(load, keys, name, finding):
    study = load(rows=ROWS, parts=[{"name": "part", "repeats": 2} | keys], opened=False)
    (part,) = study.protocol.parts
    answers = responses_frame(rehearse(study))
    slices = load_part(answers, part.paradigm, None, part.analysis_options()).slices
    assert re.search(finding, " ".join(t for one in slices for t in one.topic.findings()))
    blocks = [b for one in slices for section in one.topic.sections() for b in section.blocks]
    (figure,) = [block for block in blocks if isinstance(block, Figure) and block.name == name]
    canvas = Canvas()
    figure.draw(canvas)
    assert canvas.axes[0].has_data()
