"""The rows of responses.csv and listeners.csv."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from earmark_experiments.protocol.types.answers import MISSED, Answer
from earmark_experiments.protocol.types.remembering import remembering
from earmark_experiments.protocol.types.trial import Trial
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
    own = [name for name in dict.fromkeys([*dict(roles), *names.values()]) if name not in LEADING]
    rows = _response_rows(dataset, own, names, of_listeners)
    return Rows([*LEADING, *own, *of_listeners.values()], rows)


def _listener_attributes(dataset: Dataset) -> dict[str, str]:
    names = dataset.protocol.listener_attributes()
    return {name: f"listener_{name}" for name in names if name not in dataset.hidden_attributes()}


def _response_rows(
    dataset: Dataset, own: list[str], names: dict[str, str], of_listeners: dict[str, str]
) -> Iterator[list[Any]]:
    """Each has the LEADING cells, the parts' `own`, and then those of the listener."""
    parts, named = dataset.protocol.parts_by_name, not dataset.anonymous
    hidden = dataset.hidden_attributes()
    place = {name: index for index, name in enumerate(own, start=len(LEADING))}
    # A part has the column `trial` if its analysis must know which rows belong together.
    numbered = {name for name, part in parts.items() if "trial" in part.columns([])}

    def own_cells(name: str, trial: Trial, answer: Answer) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        if answer == MISSED:
            rows = dataset.protocol.listening_parts[name].missed_rows(trial)
        else:
            rows = parts[name].rows(trial, answer)
        for cells, attributes in rows:
            if cells.get("question") not in hidden:
                cells = {names[name]: value for name, value in attributes.items()} | cells
                yield cells.get("answer"), tuple(map(cells.get, own))

    cells_of = {name: remembering(partial(own_cells, name)) for name in parts}
    for record in dataset.records:
        who = record.listener, record.participant, record.group, record.list, record.round
        about = [record.attributes.get(name) for name in of_listeners]
        for response in record.responses():
            (position, part, trial), answer, rt_ms, plays, at, _, comment = response
            analyzed = record.is_analyzed(parts[part], response)
            for given, others in cells_of[part](trial, answer):
                row = [
                    *who, part, position, trial.role, given, rt_ms, plays, at if named else "",
                    record.excluded, analyzed, record.excluded_by, *others, *about,
                ]  # fmt: skip
                if comment and named and "comment" in place:
                    row[place["comment"]] = comment
                if part in numbered:
                    row[place["trial"]] = position
                yield row
