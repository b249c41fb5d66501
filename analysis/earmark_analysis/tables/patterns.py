"""Reads attributes from file names by a pattern, and finds the names that it reads in two ways."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from earmark_analysis.errors import InputError

#: The values that a name gives the pattern's attributes.
Fields = dict[str, str]

#: A name with more ways than this to begin is not searched further, and nothing settles it.
MOST_WAYS = 500
_EXTENSION = ".*"


@dataclass(frozen=True)
class Names:
    """A name that misses the pattern is in neither mapping."""

    attributes: list[str]
    read: dict[str, Fields]
    #: The likeliest readings of each name that the other names do not settle.
    unsettled: dict[str, list[Fields]]

    def refuse_unsettled(self) -> None:
        for name, readings in self.unsettled.items():
            others = len(self.unsettled) - 1
            more = f" So {'does 1 more name' if others == 1 else f'do {others:,} more names'}."
            raise InputError(
                f"{in_two_ways(name, readings)}{more if others else ''} Rename such files, spell "
                "out more of their names in the pattern, or give the attributes in a table."
            )


def in_two_ways(name: str, readings: Sequence[Fields]) -> str:
    return f"{name} fits the pattern in two ways: as {', and as '.join(map(spelt, readings))}."


def spelt(reading: Mapping[str, str]) -> str:
    return " with ".join(f"{attribute} '{value}'" for attribute, value in reading.items())


def compile_pattern(pattern: str, *, greedy: bool = False) -> re.Pattern[str]:
    """Each blank takes as little text as it can, or if `greedy` as much."""
    expression, named, lazy = "", set[str](), "" if greedy else "?"
    for piece in _pieces(pattern):
        if piece == _EXTENSION:
            expression += r"\.[^/.]*"
        elif piece == "*":
            expression += f"([^/]*{lazy})"
        elif name := _attribute(piece):
            expression += f"(?P={name})" if name in named else f"(?P<{name}>[^/]+{lazy})"
            named.add(name)
        else:
            expression += re.escape(piece)
    return re.compile(expression, re.IGNORECASE)


def read_names(names: Sequence[str], pattern: str) -> Names:
    least, most = compile_pattern(pattern), compile_pattern(pattern, greedy=True)
    read, doubtful, hopeless = {}, {}, {}
    for name in names:
        if not ((first := least.fullmatch(name)) and (last := most.fullmatch(name))):
            continue
        # These are the two extremes, so where they agree there is no other reading.
        ways = [first.groupdict()] if first.groups() == last.groups() else _readings(name, pattern)
        if len(ways) == 1:
            read[name] = ways[0]
        elif ways:
            doubtful[name] = ways
        else:
            hopeless[name] = [first.groupdict(), last.groupdict()]
    attributes = list(least.groupindex)
    known = {(key, value) for reading in read.values() for key, value in reading.items()}
    unsettled = {}
    for name, ways in doubtful.items():
        scores = [len(known.intersection(way.items())) for way in ways]
        best = [way for way, score in zip(ways, scores, strict=True) if score == max(scores)]
        if len(best) == 1:
            read[name] = best[0]
        else:
            unsettled[name] = best
    if settled := unsettled and _crossing_fully(read, unsettled, attributes):
        read, unsettled = read | settled, {}
    extremes = {name: [ways[0], ways[-1]] for name, ways in (unsettled | hopeless).items()}
    return Names(attributes, {name: read[name] for name in names if name in read}, extremes)


def _crossing_fully(
    read: Mapping[str, Fields], unsettled: Mapping[str, list[Fields]], attributes: Sequence[str]
) -> dict[str, Fields]:
    """Each attribute in turn takes the text in doubt. If just one then leaves no cell empty, it."""
    full: list[dict[str, Fields]] = []
    for taker in attributes:
        chosen = {name: _longest(ways, taker) for name, ways in unsettled.items()}
        cells = {tuple(map(way.get, attributes)) for way in (*read.values(), *chosen.values())}
        whole = prod(len(set(values)) for values in zip(*cells, strict=True))
        if len(cells) == whole and chosen not in full:
            full.append(chosen)
    return full[0] if len(full) == 1 else {}


def _longest(ways: Sequence[Fields], attribute: str) -> Fields:
    return max(ways, key=lambda way: len(way[attribute]))


def _readings(name: str, pattern: str) -> list[Fields]:
    """Every different one, or none if there are too many to try."""
    ways: list[tuple[int, Fields]] = [(0, {})]
    for piece in _pieces(pattern):
        attribute, onward = _attribute(piece), []
        for start, way in ways:
            stop = f"{name}/".index("/", start)
            if piece == _EXTENSION:
                onward += [(stop, way)] * (name.rfind(".") == start)
            elif piece == "*":
                onward += [(end, way) for end in range(start, stop + 1)]
            elif attribute and attribute not in way:
                ends = range(start + 1, stop + 1)
                onward += [(end, way | {attribute: name[start:end]}) for end in ends]
            else:
                text = way.get(attribute, piece)
                if name[start : start + len(text)].lower() == text.lower():
                    onward.append((start + len(text), way))
        if len(ways := onward) > MOST_WAYS * (len(name) if attribute or piece == "*" else 1):
            return []
    return list({tuple(way.values()): way for end, way in ways if end == len(name)}.values())


def _pieces(pattern: str) -> list[str]:
    return list(filter(None, re.split(r"(\{[^{}]*\}|\.\*$|\*)", pattern.replace("\\", "/"))))


def _attribute(piece: str) -> str:
    if not piece.startswith("{"):
        return ""
    if not (name := piece[1:-1].strip().lower()).isidentifier():
        raise InputError(f"'{piece}' in the pattern should be one word, such as {{system}}.")
    return name
