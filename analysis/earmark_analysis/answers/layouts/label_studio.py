"""Label Studio: its JSON, with a record for each task, or CSV and JSON-MIN, for each annotation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from earmark_analysis.answers.codings import number_with_words
from earmark_analysis.answers.layouts.asking import chosen_question
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import as_stimulus, clip_columns, parsed, spread
from earmark_analysis.answers.numbers import number_in
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Cure
from earmark_analysis.tables.json_files import json_cell

TASK, LISTENER, ANNOTATION = "id", "annotator", "annotation_id"
FIXED = (
    TASK,
    LISTENER,
    ANNOTATION,
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
    "history",
)
SKIPPED = "was_cancelled"
#: The key under which each control that judges a whole clip saves its value.
CONTROLS = ("choices", "rating", "number", "text")
_UPLOAD_CODE = r"(\bupload/(?:\d+/)?)[0-9a-f]{8}-"


class LabelStudio(Layout):
    description = "results from Label Studio"
    headers = (LISTENER, ANNOTATION, "annotations", "lead_time")

    def fits(self, sheet: Sheet) -> bool:
        headers = set(sheet.cells.columns)
        return {LISTENER, ANNOTATION} <= headers or {TASK, "annotations", "data"} <= headers

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        results: list[str] = []
        if "annotations" in sheet.cells and ANNOTATION not in sheet.cells:
            sheet, results = _annotations(sheet)
        sheet = sheet.without(sheet.cells[ANNOTATION] == "", "of tasks that nobody annotated")
        own = [header for header in sheet.cells.columns if header not in FIXED]
        sheet = _with_own_names(sheet, asked, own)
        columns = {"listener": LISTENER, "stimulus": TASK, **as_stimulus(sheet, own)}
        name = chosen_question(sheet, asked, results or _results(sheet, own))
        if not (named := name or asked.header_for("answer")):
            return Preset(sheet, columns, own=own)
        cells = sheet.cells[header := sheet.require(named)]
        values = {text: _value(text) for text in cells.unique()}
        if unread := [text for text, value in values.items() if value is None]:
            cause = (
                "{} is no choice, rating, number or text for a whole clip, which are what Earmark "
                "analyzes."
            )
            another = Cure("For another result", "columns", ("answer=NAME",))
            raise sheet.origin.error(cells[cells.isin(unread)], cause, another)
        answers = cells.map(values).astype(str)
        told = _paradigm(list(values), answers[answers != ""].tolist())
        sheet = sheet.with_columns({header: answers})
        return Preset(sheet, columns | {"answer": header}, told, own=own)


def _with_own_names(sheet: Sheet, asked: Reading, own: list[str]) -> Sheet:
    """The code before an uploaded file's name would end up in the first blank of a pattern."""
    patterns = [pattern.rpartition("/")[2] for pattern in asked.split.values()]
    if all(pattern.startswith("*") for pattern in patterns):
        return sheet
    names = {
        header: sheet.cells[header].str.replace(_UPLOAD_CODE, r"\1", regex=True)
        for header in clip_columns(sheet, own)
    }
    if all(cells.equals(sheet.cells[header]) for header, cells in names.items()):
        return sheet
    return sheet.with_columns(names).telling(
        "The code that Label Studio puts before the name of an uploaded file was taken off."
    )


def _annotations(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """The rows that the CSV export would have, and the names of their results."""
    records, results = [], dict[str, None]()
    for row, data, annotations in sheet.cells[["data", "annotations"]].itertuples():
        try:
            own = [*_unpacked(parsed(annotations))] or [({ANNOTATION: ""}, {})]
            records.append([parsed(data) | values | about for about, values in own])
        except (AttributeError, KeyError, TypeError):
            cause = "this task is not as Label Studio writes it. Export the project again."
            raise sheet.origin.error(sheet.cells["annotations"].loc[[row]], cause) from None
        results |= dict.fromkeys(name for _, values in own for name in values)
    # A task's data may have an id of its own.
    records = [[{k: v for k, v in one.items() if k != TASK} for one in own] for own in records]
    sheet = spread(replace(sheet, cells=sheet.cells[[TASK]]), records, "annotation")
    if SKIPPED in sheet.cells:
        sheet = sheet.without(sheet.cells[SKIPPED] == "true", "that the annotator skipped")
    return replace(sheet, cells=sheet.cells.drop(columns=SKIPPED, errors="ignore")), list(results)


def _unpacked(annotations: Any) -> Iterator[tuple[dict[str, Any], dict[str, list[Any]]]]:
    """What is known of each annotation, and the values of each of its controls."""
    for number, annotation in enumerate(annotations, 1):
        who, values = annotation["completed_by"], defaultdict(list)
        for result in annotation["result"]:
            if "from_name" in result:  # A relation between regions has none.
                values[str(result["from_name"])].append(result["value"])
        about = {
            LISTENER: who.get("email") or who["id"] if isinstance(who, dict) else who,
            ANNOTATION: annotation.get("id", number),
            SKIPPED: annotation.get(SKIPPED),
            "lead_time": annotation.get("lead_time"),
        }
        yield about, values


def _results(sheet: Sheet, own: list[str]) -> list[str]:
    """A flat export mixes results with the task's data, which never varies within a task."""
    headers = [header for header in own if header not in clip_columns(sheet, [header])]
    if TASK not in sheet.cells or not headers:
        return headers
    varies = sheet.cells.groupby(TASK)[headers].nunique().max() > 1
    return [header for header in headers if varies[header]] or headers


def _value(text: str) -> str | None:
    """A lone choice or text stands as it is, and all else is JSON. None is a result of regions.

    >>> [_value(text) for text in ("hum", '{"choices": ["a", "b"]}', '[{"rating": 4}]')]
    ['hum', 'a|b', '4']
    """
    found = parsed(text)
    results = found if isinstance(found, list) else [found]
    if not any(isinstance(result, dict) for result in results):
        return text
    if len(results) > 1 or len(results[0]) != 1 or next(iter(results[0])) not in CONTROLS:
        return None
    ((control, value),) = results[0].items()
    between = " " if control == "text" else "|"
    return between.join(map(json_cell, value if isinstance(value, list) else [value]))


def _paradigm(cells: list[str], answers: list[str]) -> str | None:
    """Choices may be the points of a scale, and in a flat export a text looks like a choice."""
    if any(text.startswith(('[{"rating"', '[{"number"')) for text in cells):
        return "rating"
    if any('"text"' in text for text in cells):
        return None
    if any("|" in text for text in answers):
        return "tagging"
    labels = set(answers)
    numbered = any(number_in(text) is not None or number_with_words(text) for text in labels)
    return "classification" if not numbered and 2 * len(labels) <= len(answers) else None


LAYOUT = LabelStudio()
