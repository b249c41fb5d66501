"""The rows of responses.csv and listeners.csv."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from earmark_experiments.results.sittings import Results
from earmark_experiments.vocabulary.answers import MISSED

LEADING = (
    *("listener", "participant", "group", "list", "round", "part", "position", "role"),
    *("answer", "rt_ms", "plays", "answered_at", "excluded", "analyzed"),
)
#: The analysis gives these a meaning, so no attribute may bear their names.
RESERVED = ("scale", "missed")
OF_LISTENERS = (
    *("listener", "participant", "group", "list", "state", "excluded", "reason"),
    *("round", "joined_at", "finished_at", "minutes"),
)


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: Iterable[list[Any]]


def listener_rows(results: Results) -> Rows:
    attributes = _listener_attributes(results)
    rows = (
        [getattr(sitting, column) for column in OF_LISTENERS]
        + ["; ".join(sitting.flags)]
        + [sitting.attributes.get(name) for name in attributes]
        for sitting in results.sittings
    )
    return Rows([*OF_LISTENERS, "flags", *attributes.values()], rows)


def response_rows(results: Results) -> Rows:
    attributes = list(results.stimuli[0].attributes)
    parts = results.protocol.parts
    roles = [item for part in parts for item in part.columns(attributes).items()]
    of_listeners = _listener_attributes(results)
    # A role that simply is the attribute of its name shares that attribute's column.
    taken = {*LEADING, *RESERVED, *of_listeners.values()}
    taken |= {name for name, source in roles if source != name}
    names = {
        name: f"stimulus_{name}" if name in taken else name
        for part in parts
        for name in part.attribute_names(attributes)
    }
    columns = list(dict.fromkeys([*LEADING, *dict(roles), *names.values(), *of_listeners.values()]))
    return Rows(columns, _response_rows(results, columns, names, of_listeners))


def _listener_attributes(results: Results) -> dict[str, str]:
    names = [name for part in results.protocol.parts for name in part.listener_attributes()]
    return {name: f"listener_{name}" for name in names if name not in results.hidden_attributes()}


def _response_rows(
    results: Results, columns: list[str], names: dict[str, str], of_listeners: dict[str, str]
) -> Iterator[list[Any]]:
    parts, hidden = results.protocol.parts_by_name, results.hidden_attributes()
    for sitting in results.sittings:
        shared = {
            column: getattr(sitting, column)
            for column in ("listener", "participant", "group", "list", "round", "excluded")
        } | {column: sitting.attributes.get(name) for name, column in of_listeners.items()}
        for response in sitting.responses():
            step, answer = response.step, response.answer
            part = parts[step.part]
            cells = shared | {
                "part": step.part,
                "position": step.position,
                "role": step.trial.role,
                "rt_ms": response.rt_ms,
                "plays": response.plays,
                "answered_at": "" if results.anonymous else response.answered_at,
                "analyzed": sitting.is_analyzed(part, response),
            }
            missed = answer == MISSED
            rows = part.missed_rows(step.trial) if missed else part.rows(step.trial, answer)
            for row in rows:
                if row.cells.get("question") in hidden:
                    continue
                own = {names[name]: value for name, value in row.attributes.items()}
                yield list(map((cells | own | row.cells).get, columns))
