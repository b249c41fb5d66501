"""A stored report's findings, figures and main tables, with the clips behind each cell."""

import json
from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from earmark_experiments.apps.results.archives import archive_names, read_member
from earmark_experiments.services.reports.clips import RankedClip, read_ranking

NAME = "report.json"


class Outline(NamedTuple):
    #: As `renderers.pages` lays them out. Empty for a report that an earlier version wrote.
    pages: dict[str, Any]
    #: By part and result, the worst first.
    clips: dict[str, dict[str, list[RankedClip]]]

    def later(self, kind: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """The blocks of one kind that come after page one, by chapter."""
        for chapter in self.pages.get("chapters", ()):
            blocks = flat(block for section in chapter["sections"] for block in section["blocks"])
            if found := [block for block in blocks if block["kind"] == kind]:
                yield chapter["title"], found

    def middling(self, part: str, name: str, keys: Mapping[str, str]) -> RankedClip | None:
        """The clip with the middle score, of those behind a cell."""
        own = (clip for one in self.results_of(part, name, keys) for clip in self.clips[part][one])
        ranked = sorted(own, key=attrgetter("score"))
        return ranked[len(ranked) // 2] if ranked else None

    def results_of(self, part: str, name: str, keys: Mapping[str, str]) -> list[str]:
        """Which of the part's results lie behind a cell. A system may be in several pairs."""
        within = [
            f" (round {value})" if key == "round" else f" ({value})"
            for key, value in keys.items()
            if (key, value) != ("round", "1")
        ]
        own = [one for one in self.clips.get(part, ()) if all(text in one for text in within)]
        if keys.get("round") == "1":
            own = [one for one in own if " (round " not in one]
        if name == "overall":
            return own
        mirror = "/".join(reversed(name.split("/")))
        for names in ([name], [mirror, " / ".join(sorted(name.split("/")))]):
            if found := [one for one in own if any(_is_of(one, text) for text in names)]:
                return found
        return [one for one in own if any(_is_of(side, name) for side in one.split(" / "))]


def _is_of(result: str, name: str) -> bool:
    return result == name or (result.startswith(f"{name} (") and " / " not in result[len(name) :])


def flat(blocks: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for block in blocks:
        yield from block["blocks"] if block["kind"] == "line" else [block]


def read_outline(archive: str) -> Outline:
    clips: dict[str, dict[str, list[RankedClip]]] = {}
    for clip in read_ranking(archive):
        clips.setdefault(clip.part, {}).setdefault(clip.result, []).append(clip)
    if NAME not in archive_names(archive):
        return Outline({}, clips)
    return Outline(json.loads(b"".join(read_member(archive, NAME))), clips)
