"""The map of the voices, where the answers fix one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import pandas as pd

from earmark_analysis.document.blocks import Block, Figure, Paragraph, Section
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.same_different import figures
from earmark_analysis.paradigms.same_different.similarity import Similarity
from earmark_analysis.statistics.checked_map import CheckedMap, PairAnswers, checked_map
from earmark_analysis.statistics.sammon import SEED

MOST_POINTS = 300


def read_kinds(table: Any) -> Any:
    """
    >>> read_kinds("Ahocoder=A|E, other=C")
    {'Ahocoder': ['A', 'E'], 'other': ['C']}
    """
    if isinstance(table, str):
        entries = [entry.partition("=") for entry in table.split(",") if entry.strip()]
        if not all(sign for _, sign, _ in entries):
            raise ValueError("write it like Ahocoder=A|E, other=C")
        table = {kind.strip(): names for kind, _, names in entries}
    if not isinstance(table, dict):
        return table
    kinds = {
        kind: [name.strip() for name in own.split("|")] if isinstance(own, str) else own
        for kind, own in table.items()
    }
    counts = Counter(str(n) for own in kinds.values() if isinstance(own, list | tuple) for n in own)
    if twice := [name for name, times in counts.items() if times > 1]:
        raise ValueError(f"'{twice[0]}' is listed twice. Give it one kind")
    return kinds


class SimilarityMap(Topic):
    def __init__(
        self, similarity: Similarity, shades: "pd.Series[str] | None", joined: Sequence[str]
    ) -> None:
        self.source, self.shades, self.joined = similarity, shades, joined

    @cached_property
    def _checked(self) -> CheckedMap | None:
        (names, sides), trials = self.source.compared, self.source.trials
        if not 3 <= len(names) <= MOST_POINTS:
            return None
        listeners = pd.factorize(trials["listener"], sort=True)[0]
        return checked_map(
            PairAnswers(len(names), sides, ~trials["said_same"].to_numpy(), listeners)
        )

    @table
    def map(self) -> pd.DataFrame | None:
        if (found := self._checked) is None or not found.fixed:
            return None
        x, y = found.points.T
        points = {"name": self.source.compared[0], "x": x, "y": y, "stress": found.stress}
        checks = {"radius": found.radii, "held_out_r": found.held_out_r}
        return pd.DataFrame(points | checks)

    def methods(self) -> Iterator[str]:
        if self._checked and self.map is not None:
            yield (
                "The map is Sammon’s (1969) mapping of the share of “different” answers, taking "
                "none as half an answer, and is the best of repeated searches from classical "
                f"scaling (seed {SEED}). Its uncertainty and its held-out fit come from "
                f"{self._checked.halves} maps of random halves of the answers."
            )

    def sections(self) -> Iterator[Section]:
        yield Section("Map", list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        if (found := self._checked) is None:
            yield Paragraph(
                f"There is no map. One needs 3 to {MOST_POINTS} voices, and enough pairs of them "
                "that no voice or cluster could be moved or mirrored without changing a distance "
                "that was measured."
            )
            return
        fit = (
            "Maps made from half of the answers predict answers that they have not seen with "
            f"r = {number(found.held_out_r)}."
        )
        if (points := self.map) is None:
            yield Paragraph(
                "There is no map, because the pairs that were heard do not fix one: other "
                f"listeners would give quite a different map. {fit} More pairs would help."
            )
            return
        caption = (
            "Sammon map: the closer two points, the more often they were called the same. Each "
            "circle shows where many more listeners to these recordings would put its point, with "
            f"95% confidence. {fit} Stress is {number(found.stress, 3)}, where 0 is a perfect fit "
            "to the pairs that were heard."
        )
        if not found.steady:
            caption += " Some circles are very wide, and the place of their points means little."
        if len(linked := [name for name in self.joined if name in set(points["name"])]) > 1:
            caption += f" Dotted lines join {joined(linked)}."
        if self.shades is not None and (absent := {*self.shades.index} - {*points["name"]}):
            caption += f" The option kinds also names {joined(sorted(absent))}, not heard here."
        height = 3.6 if len(points) < 12 else 5.4
        draw = partial(figures.similarity_map, points, self.shades, self.joined)
        yield Figure("map", caption, draw, height)
        for target, rows in self.source.targets.items():
            scores = rows.set_index("name")["percent_same"]
            draw = partial(figures.map_by_score, points, scores, target, self.joined)
            caption = f"The same map, shaded by how often each was called the same as {target}."
            yield Figure(f"map-by-score {target}", caption, draw, height)
        order = points.sort_values("x")["name"].tolist()
        half = self.source.similarity.pivot(index="first", columns="second", values="percent_same")
        cells = half.reindex(index=order, columns=order)
        draw = partial(figures.similarity_matrix, cells.fillna(cells.T))
        caption = "Percent “same” for each pair, with like voices near one another."
        yield Figure("similarity", caption, draw, min(6.2, 2 + 0.2 * len(order)))
