"""A graded preference's own scale, which runs from the first clip to the second."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from earmark_analysis.errors import listing
from earmark_analysis.scoring.grades import FIRST_BETTER
from earmark_experiments.protocol.paradigms.scales import Point
from earmark_experiments.protocol.types.schema import is_number

#: As many as the ordinal model tells apart.
MOST_GRADES = 21


def _read_grades(scale: Any) -> Any:
    """Labels are numbered outward from the middle, and only an odd number of them has a 0."""
    if isinstance(scale, str):
        raise ValueError(
            "a preference has no named scales. For CMOS, write `graded: true` instead. For a scale "
            "of your own, list its labels, from the first clip's end to the second's."
        )
    if isinstance(scale, dict):
        return [{"value": value, "label": label} for value, label in scale.items()]
    if not isinstance(scale, list) or not all(isinstance(p, str | int | float) for p in scale):
        return scale
    if all(map(is_number, scale)):
        return [{"value": value} for value in scale]
    half = len(scale) // 2
    values = [value for value in range(-half, half + 1) if value or len(scale) % 2]
    return [{"value": v, "label": label} for v, label in zip(values, scale, strict=True)]


def _symmetric(points: tuple[Point, ...]) -> tuple[Point, ...]:
    if not points:
        return points
    points = tuple(sorted(points, key=lambda point: point.value))
    values = [point.number for point in points]
    if len(set(values)) < max(2, len(values)) or not all(p.value.is_integer() for p in points):
        raise ValueError("a scale needs two grades or more, each with a whole number of its own.")
    if values != [-value for value in reversed(values)]:
        raise ValueError(
            f"the grades {listing(map(str, values))} do not mirror each other around 0, so a clip "
            "would gain by its place. Number them like -2, -1, 0, 1, 2, with the negative ones "
            "for the first clip. The 0 may be left out."
        )
    if not (points[0].label and points[-1].label):
        raise ValueError("listeners must be told which end is which clip. Label both ends.")
    if FIRST_BETTER.search(points[-1].label):
        raise ValueError(
            f"“{points[-1].label}” favors the first clip, but the highest grade counts for the "
            "second, so every result would be reversed. Turn the scale around."
        )
    return points


Grades = Annotated[
    tuple[Point, ...],
    Field(max_length=MOST_GRADES),
    BeforeValidator(_read_grades),
    AfterValidator(_symmetric),
]
