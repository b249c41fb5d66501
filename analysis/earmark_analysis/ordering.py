"""Sorts names as people do."""

import re


def natural_order(text: str) -> list[int | str]:
    """A sort key under which round 2 comes before round 10."""
    return [int(piece) if i % 2 else piece for i, piece in enumerate(re.split(r"(\d+)", text))]
