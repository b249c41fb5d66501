"""What one page plays, and what it asks. Pages that ask the same can share a part."""

import re
from dataclasses import dataclass
from typing import Any

from earmark_analysis.errors import listing
from earmark_analysis.scoring.mushra_rules import REFERENCE
from earmark_experiments.protocol.paradigms.mushra.slots import ANCHORS
from earmark_experiments.protocol.types.schema import is_number
from earmark_experiments.protocol.webmushra.pages import Page, as_text, unique

_TRAINING = re.compile(r"(?<![a-z])(training|practi[cs]e|warm.?up|familiari[sz]ation)(?![a-z])")


@dataclass(frozen=True)
class Task:
    page: Page
    #: Each condition's path, in the page's order. A reference comes last.
    paths: dict[str, str]
    #: Those of its part that say how listeners answer.
    keys: dict[str, Any]
    is_shuffled: bool
    #: How many of its conditions one listener gets.
    share: int

    @property
    def paradigm(self) -> str:
        return str(self.keys["paradigm"])

    @property
    def is_training(self) -> bool:
        return bool(_TRAINING.search(f"{self.page.id} {self.page.name}".lower()))


def task_of(page: Page) -> Task:
    if page.is_on("showWaveform") != (page.type == "mushra"):
        page.note(f"Earmark shows {'a' if page.type == 'mushra' else 'no'} waveform.")
    keys = {"mushra": _mushra, "paired_comparison": _abx}.get(page.type, _likert)(page)
    paths = _paths(page, keys)
    is_single = page.type == "likert_single_stimulus"
    is_fixed = page.keys.get("randomize") is False and (is_single or page.type == "mushra")
    if is_fixed and is_single:
        page.note("The clips keep their order, though some versions of webMUSHRA shuffled them.")
    elif is_fixed and keys.get("anchors"):
        page.note("The conditions keep their order, but the anchors change places among them.")
    most = page.keys.get("maxStimuli") if is_single else None
    share = min(int(float(most)), len(paths)) if most and is_number(most) else 0
    if is_fixed and share > 0:
        paths = dict(list(paths.items())[:share])
    return Task(page, paths, keys, not is_fixed, share if share > 0 else len(paths))


def _paths(page: Page, keys: dict[str, Any]) -> dict[str, str]:
    stimuli = page.keys.get("stimuli")
    if isinstance(stimuli, list):
        # JavaScript takes a list's places as its keys.
        stimuli = {str(place): path for place, path in enumerate(stimuli)}
    if not stimuli or not isinstance(stimuli, dict):
        raise page.fault("it has no `stimuli`. Give each condition a line, as in `C1: c1.wav`.")
    has_reference = keys["paradigm"] in ("mushra", "abx")
    taken = {ANCHORS[khz] for khz in keys.get("anchors", ())} | {REFERENCE * has_reference}
    paths = {}
    for name, path in stimuli.items():
        paths[own := unique(name.strip() or "unnamed", taken)] = path
        if own != name.strip():
            page.note(f"The condition '{name}' is called '{own}', since its name is taken.")
    if has_reference:
        if page.keys.get("reference") in paths.values():
            page.note("A condition plays the reference's own file. It stays, as in webMUSHRA.")
        paths[REFERENCE] = page.keys.get("reference")
    for name, path in paths.items():
        if not path or not isinstance(path, str):
            raise page.fault(f"`{name}` names no audio file. Give it a path.")
    return paths


def _mushra(page: Page) -> dict[str, Any]:
    page.note("Listeners must hear every version and set its slider, which does not start at 100.")
    if not page.is_on("enableLooping"):
        page.note(
            "Listeners can choose a stretch and loop it, which `enableLooping` did not allow."
        )
    if page.keys.get("showConditionNames") is True:
        page.note("The conditions' names are not shown. Earmark's trials are always blind.")
    if page.keys.get("includeReference") is False or page.keys.get("hideReference"):
        # Some changed copies of webMUSHRA know these.
        page.note("The reference is both open and hidden, as in webMUSHRA itself.", is_grave=True)
    anchors = [khz for khz in ANCHORS if page.is_on(f"createAnchor{khz * 10:.0f}")]
    if anchors:
        page.note("The anchors have the same cutoffs, but are made with Earmark's own filter.")
    switching = "restart" if page.is_on("switchBack") else "keep"
    return {"paradigm": "mushra", "switching": switching} | (
        {"anchors": anchors} if anchors else {}
    )


def _abx(page: Page) -> dict[str, Any]:
    page.note(
        "The reference is called X. A, B and X play in turn and can be replayed, but listeners "
        "cannot switch or loop within them."
    )
    if page.is_on("unforced"):
        label = page.markup(page.keys["unforced"]).plain
        page.note(
            f"The answer “{label}” is not offered. Listeners must choose A or B.", is_grave=True
        )
    return {"paradigm": "abx", "x": "same"}


def _likert(page: Page) -> dict[str, Any]:
    if page.type == "likert_multi_stimulus":
        page.note(
            "The clips of a page are rated one after another, and not side by side.", is_grave=True
        )
    if page.keys.get("mustRate") is not True or page.keys.get("mustPlayback") != "ended":
        page.note("Listeners must hear each clip to its end, and cannot skip its rating.")
    response = page.keys.get("response") or [{"label": "Heard"}]
    is_several = isinstance(response, list) and isinstance(response[0], list)
    scales = [points_of(page, one) for one in (response if is_several else [response])]
    if len(scales) > 1:
        page.note("Its scales have no questions of their own, and so are headed by their numbers.")
        named = [
            # Scales that come last keep their order.
            {"name": f"scale{n}", "question": f"({n})", "scale": _scale(page, one), "last": True}
            for n, one in enumerate(scales, 1)
        ]
        return {"paradigm": "rating", "scales": named}
    if len(scales[0]) == 1:
        page.note("With no scale to rate on, listeners get a box to tick after each clip.")
        return {"paradigm": "tagging", "labels": [scales[0][0][1] or scales[0][0][0]]}
    return {"paradigm": "rating", "scale": _scale(page, scales[0])}


def points_of(page: Page, response: Any) -> list[tuple[str, str]]:
    """Each point's value and label, of which one may be empty."""
    if not response or not isinstance(response, list):
        raise page.fault("`response` must list the points of a scale. Begin each with a dash.")
    points = []
    for point in response:
        if not isinstance(point, dict) or not point.keys() & {"value", "label"}:
            raise page.fault("a point of `response` has no `value` and no `label`. Give it both.")
        if any(value for key, value in point.items() if key.startswith("img")):
            page.note("The scale's points are shown without their images.")
        label = page.markup(point.get("label")).plain
        points.append((as_text(point.get("value")), label))
    return points


def _scale(page: Page, points: list[tuple[str, str]]) -> list[dict[str, str]]:
    values = [value for value, _ in points]
    if all(map(is_number, values)) and len(set(map(float, values))) == len(values):
        return [{"value": value, "label": label * (label != value)} for value, label in points]
    numbers = (f"{n} for '{value or label}'" for n, (value, label) in enumerate(points, 1))
    page.note(
        f"Answers are stored as numbers: {listing(numbers)}. The report takes the highest as the "
        "best. If it is the worst, set `best: lowest`.",
        is_grave=True,
    )
    return [
        {"value": str(n), "label": label or value} for n, (value, label) in enumerate(points, 1)
    ]
