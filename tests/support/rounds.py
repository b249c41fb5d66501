"""A study in three rounds, and listeners who tell its systems apart by ear."""

from tests.support.listeners import ApiListener
from tests.support.studies import grid, row_heard

QUALITY = {"a": 1, "b": 5, "c": 2, "d": 4, "e": 3, "natural": 1}
ROWS = grid(system=list(QUALITY), sentence=[f"s{n}" for n in range(6)])
SQUARE = {"type": "latin-square", "condition": "system", "item": "sentence"}
MOS = {"name": "mos", "paradigm": "rating", "design": SQUARE}


def in_rounds(listeners=2, **rounds):
    """The keys for `write_study`."""
    rounds = {"part": "mos", "keep": [3, 2], "anchors": ["natural"]} | rounds
    return {"rows": ROWS, "listeners": listeners, "parts": [MOS], "rounds": rounds}


def rate(listener, quality=QUALITY):
    """Finishes the list, and returns the systems heard."""
    heard = []

    def answer(step):
        heard.append(row_heard(listener.http.get(step["audio"][0]).content, ROWS)["system"])
        return quality[heard[-1]]

    listener.finish(answer)
    return heard


def take_round(http, listeners=2, quality=QUALITY, slug="study"):
    return {name for _ in range(listeners) for name in rate(ApiListener(http, slug), quality)}
