"""The rows of responses.csv and listeners.csv."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from earmark_experiments.protocol.types.answers import MISSED
from earmark_experiments.services.datasets.dataset import Dataset

LEADING = (
    *("listener", "participant", "group", "list", "round", "part", "position", "role"),
    *("answer", "rt_ms", "plays", "answered_at", "excluded", "analyzed", "excluded_by"),
)
#: The analysis gives these a meaning, so no attribute may bear their names.
RESERVED = ("scale", "missed", "offered", "with_feedback")
OF_LISTENERS = (
    *("listener", "participant", "group", "list", "state", "excluded", "reason"),
    *("round", "joined_at", "finished_at", "minutes"),
)


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: Iterable[list[Any]]


def listener_rows(dataset: Dataset) -> Rows:
    attributes = _listener_attributes(dataset)
    rows = (
        [getattr(record, column) for column in OF_LISTENERS]
        + ["; ".join(text for _, text in record.flags), str(record.outcome), record.excluded_by]
        + [record.attributes.get(name) for name in attributes]
        for record in dataset.records
    )
    return Rows([*OF_LISTENERS, "flags", "outcome", "excluded_by", *attributes.values()], rows)


def response_rows(dataset: Dataset) -> Rows:
    attributes = list(dataset.stimuli[0].attributes)
    parts = dataset.protocol.parts
    roles = [item for part in parts for item in part.columns(attributes).items()]
    of_listeners = _listener_attributes(dataset)
    # A role that simply is the attribute of its name shares that attribute's column.
    taken = {*LEADING, *RESERVED, *of_listeners.values()}
    taken |= {name for name, source in roles if source != name}
    names = {
        name: f"stimulus_{name}" if name in taken else name
        for part in dataset.protocol.listening_parts.values()
        for name in part.attribute_names(attributes)
    }
    columns = list(dict.fromkeys([*LEADING, *dict(roles), *names.values(), *of_listeners.values()]))
    return Rows(columns, _response_rows(dataset, columns, names, of_listeners))


def _listener_attributes(dataset: Dataset) -> dict[str, str]:
    names = dataset.protocol.listener_attributes()
    return {name: f"listener_{name}" for name in names if name not in dataset.hidden_attributes()}


def _response_rows(
    dataset: Dataset, columns: list[str], names: dict[str, str], of_listeners: dict[str, str]
) -> Iterator[list[Any]]:
    parts, hidden = dataset.protocol.parts_by_name, dataset.hidden_attributes()
    # A part has the column `trial` if its analysis must know which rows belong together.
    numbered = {name for name, part in parts.items() if "trial" in part.columns([])}
    for record in dataset.records:
        shared = {
            column: getattr(record, column)
            for column in (
                "listener",
                "participant",
                "group",
                "list",
                "round",
                "excluded",
                "excluded_by",
            )
        } | {column: record.attributes.get(name) for name, column in of_listeners.items()}
        for response in record.responses():
            step, answer = response.step, response.answer
            part = parts[step.part]
            cells = shared | {
                "part": step.part,
                "position": step.position,
                "role": step.trial.role,
                "rt_ms": response.rt_ms,
                "plays": response.plays,
                "answered_at": "" if dataset.anonymous else response.answered_at,
                "analyzed": record.is_analyzed(part, response),
            }
            if response.comment and not dataset.anonymous:
                cells["comment"] = response.comment
            if answer == MISSED:
                rows = dataset.protocol.listening_parts[step.part].missed_rows(step.trial)
            else:
                rows = part.rows(step.trial, answer)
            if step.part in numbered:
                cells["trial"] = step.position
            for row in rows:
                if row.cells.get("question") in hidden:
                    continue
                own = {names[name]: value for name, value in row.attributes.items()}
                yield list(map((cells | own | row.cells).get, columns))
