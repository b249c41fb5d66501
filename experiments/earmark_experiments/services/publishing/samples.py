"""Lays a part's clips out as systems × sentences, beside the scores of its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import pandas as pd

from earmark_analysis.document.wording import number
from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.reports.parts import PartAnalysis
from earmark_analysis.reports.renaming import rows_in_order
from earmark_analysis.tables.ordering import natural_order
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.datasets.takes import Take

#: A page with many more players is slow on a phone.
MOST_COLUMNS, MOST_ROWS = 10, 60
#: Each column of the answers that names a clip, with those that may name its row.
_CLIPS = {
    "stimulus": ("system", "truth"),
    "first_stimulus": ("first",),
    "second_stimulus": ("second",),
}


class Score(NamedTuple):
    value: str
    interval: str


class Row(NamedTuple):
    name: str
    scores: Sequence[Score | None]
    #: A file for each column, or "" where there is none to play.
    files: Sequence[str]


@dataclass(frozen=True)
class Grid:
    #: The round or group that it is about, if any.
    label: str
    measures: Sequence[str]
    columns: Sequence[str]
    rows: Sequence[Row]
    #: How many columns and rows it would have without the limits.
    all_columns: int = 0
    all_rows: int = 0


def part_grids(
    part: ListeningPart, results: PartAnalysis, public: Mapping[str, Stimulus], seed: int
) -> Iterator[Grid]:
    """For each group, in the rounds that the findings rest on. Scales stand side by side."""
    alike: dict[str, list[tuple[str, Analysis[Any]]]] = defaultdict(list)
    for keys, analysis in results.analyses:
        if keys.get("round") not in results.context.heats:
            label = ", ".join(f"{key} {keys[key]}" for key in keys if key != "scale" and keys[key])
            alike[label[:1].upper() + label[1:]].append((keys.get("scale", ""), analysis))
    for label, scales in alike.items():
        scores = dict(one for scale, analysis in scales for one in _scores(analysis, scale))
        cells = _cells(part, scales[0][1], public)
        # Scores of conditions or of labels cannot stand beside clips of speakers.
        apart = {name: own for name, own in scores.items() if not cells.keys() & own.keys()}
        scores = {name: own for name, own in scores.items() if name not in apart}
        if apart:
            yield _grid(label, {}, apart, seed)
            label = ""
        if scores or any(cells.values()):
            yield _grid(label, cells, scores, seed)


def takes_grid(takes: Sequence[Take], seed: int) -> Grid:
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for take in takes:
        cells[take.attributes["speaker"]][take.attributes["text"]] = take.file
    return _grid("", cells, {}, seed)


def _scores(analysis: Analysis[Any], scale: str) -> Iterator[tuple[str, dict[str, Score]]]:
    """Those of the report's main table, so that the two cannot disagree."""
    for one in analysis.headlines():
        rows = rows_in_order(one.rows, [*analysis.part.given_names]).dropna(subset="estimate")
        shown = rows[["name", "estimate", "ci_low", "ci_high"]].to_numpy()
        label = f"{one.label} ({scale})" if scale else one.label
        yield label, {name: _score(figures, one.decimals) for name, *figures in shown}


def _score(figures: Sequence[float], decimals: int) -> Score:
    value, low, high = (number(one, decimals) for one in figures)
    return Score(value, "" if pd.isna(figures[1]) else f"{low} to {high}")


def _cells(
    part: ListeningPart, analysis: Analysis[Any], public: Mapping[str, Stimulus]
) -> dict[str, dict[str, str]]:
    """By row and column, a public clip that listeners judged there."""
    answers, names_in_data = analysis.answers, analysis.part.given_names
    cells: dict[str, dict[str, str]] = {}
    judged: list[tuple[str, str]] = []
    for files, offered in _CLIPS.items():
        if files in answers:
            names = next(
                (answers[one] for one in offered if one in answers), ["Clips"] * len(answers)
            )
            judged += sorted(set(zip(names, answers[files], strict=True)))
    references = set(answers.get("reference", ())) - {file for _, file in judged} - {""}
    for name, file in [*judged, *(("Reference", file) for file in sorted(references))]:
        own = cells.setdefault(name, {})
        if clip := public.get(file):
            given = names_in_data.get(name, name)
            about = [part.role(role, clip) for role in ("speaker", "condition", "sentence")]
            column = ", ".join(dict.fromkeys(one for one in about if one not in ("", given)))
            own.setdefault(column or f"Clip {len(own) + 1}", file)
    return cells


def _grid(
    label: str,
    cells: Mapping[str, Mapping[str, str]],
    scores: Mapping[str, Mapping[str, Score]],
    seed: int,
) -> Grid:
    ranked = (name for own in scores.values() for name in own)
    names = list(dict.fromkeys([*ranked, *sorted(cells, key=natural_order)]))
    filled = Counter(column for name in names[:MOST_ROWS] for column in cells.get(name, ()))
    # By lot, so that nobody can suspect that the samples were picked to flatter.
    drawn = Random(seed).sample(sorted(filled), len(filled))
    fullest = sorted(drawn, key=lambda column: -filled[column])[:MOST_COLUMNS]
    columns = sorted(fullest, key=natural_order)
    rows = [
        Row(
            name,
            [own.get(name) for own in scores.values()],
            [cells.get(name, {}).get(column, "") for column in columns],
        )
        for name in names[:MOST_ROWS]
    ]
    return Grid(label, list(scores), columns, rows, len(filled), len(names))
