"""The worker's preview of a draft: its first rows, a guess at its roles, and what they give.

It reads the whole upload, so that a fault in the last row shows before the report is started.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import earmark_analysis
from earmark_analysis.errors import Ambiguous, ArgumentError, InputError
from earmark_analysis.paradigms import find_analysis
from earmark_analysis.progress import Progress
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.studies.storage import without_scratch
from earmark_experiments.services.analyses.analysis_job import work_on
from earmark_experiments.services.analyses.answer_fields import COLUMN
from earmark_experiments.services.analyses.answer_files import (
    LAYOUT,
    TakesAnswers,
    in_words,
    settings_of,
    tables_in,
)
from earmark_experiments.services.analyses.base import Work
from earmark_experiments.services.analyses.runs import analyses

if TYPE_CHECKING:
    from earmark_analysis.answers.files import Gathered
    from earmark_analysis.document.blocks import Document

FIRST_ROWS, RESULT_ROWS, MOST_COLUMNS, LONGEST_CELL = 6, 20, 60, 80
#: A longer menu helps nobody. Any other header can still be given through the API.
MOST_IN_A_MENU = 2000
#: A cure that ends so is for the researcher to complete, and cannot be a button.
_BLANK = re.compile(r"(^|=)(NUMBER|HEADER|NAME)$")
_CHOOSE_COLUMN = (
    "Choose it in the menus below. If a row holds several answers, or a column holds several "
    f"things, say so under “{LAYOUT}”."
)


def make_preview(job: Job, progress: Progress) -> None:
    current = Run.objects.filter(pk=job.arguments["run"], job=job, is_draft=True)
    if (run := current.first()) is None:
        return
    progress(0, "Reading the answers")
    with work_on(run, progress) as work:
        looking = _Preview(work)
        try:
            looking.look()
        except InputError as error:
            looking.refuse(error)
    with run.locked():
        current.update(values=run.values | looking.changes, preview=looking.shown)


class _Preview:
    """Whatever it has found before a refusal is still shown."""

    def __init__(self, work: Work) -> None:
        self.work, self.kind = work, cast(type[TakesAnswers], analyses()[work.run.kind])
        earlier: dict[str, str] = work.run.preview.get("guesses", {})
        #: To the run's values. A guess that still stands is made afresh, for the present options.
        self.changes = {COLUMN + r: "" for r in earlier if work.values[COLUMN + r] == earlier[r]}
        #: One that the researcher has changed or emptied is never made again.
        self.declined = {r: h for r, h in earlier.items() if COLUMN + r not in self.changes}
        self.shown: dict[str, Any] = {"guesses": self.declined, "found": {}, "paradigm": ""}

    @property
    def values(self) -> dict[str, Any]:
        return {**self.work.values, **self.changes}

    def look(self) -> None:
        paths = tables_in(self.work)
        self._guess(paths)
        values = self.values
        self.work.progress(0.5, "Computing the result")
        report = earmark_analysis.analyze(
            paths,
            values["paradigm"] or None,
            part=self.kind.part_in(values),
            **self.kind.options_in(values),
        )
        self.shown |= _result(report.document())

    def _guess(self, paths: list[Path]) -> None:
        from earmark_analysis.answers.files import gather
        from earmark_analysis.answers.offering import columns_on_offer, guess_roles
        from earmark_analysis.answers.pipeline import open_answers, role_names
        from earmark_analysis.answers.reading import Reading

        paradigm = self.values["paradigm"]
        reading, _ = Reading.out_of(self.kind.options_in(self.values))
        likely = role_names(analysis.roles if (analysis := find_analysis(paradigm)) else ())
        try:
            opened = open_answers(paths, reading, paradigm or None, likely)
        except InputError:
            with suppress(InputError):
                self._show_rows(gather(paths, likely, reading), paradigm)
            raise
        self._show_rows(opened.gathered, opened.paradigm or "")
        self.shown["columns"] = columns_on_offer(opened)[:MOST_IN_A_MENU]
        if (analysis := find_analysis(opened.paradigm or "")) is None:
            return
        roles = role_names(analysis.roles)
        for name in self.values:
            if name.startswith(COLUMN) and name.removeprefix(COLUMN) not in roles:
                self.changes[name] = ""
        found, guesses = guess_roles(opened, [*(role.name for role in analysis.roles), "group"])
        guesses = {role: header for role, header in guesses.items() if role not in self.declined}
        self.changes |= {COLUMN + role: header for role, header in guesses.items()}
        self.shown |= {"found": found, "guesses": self.declined | guesses}

    def _show_rows(self, gathered: "Gathered", paradigm: str) -> None:
        cells = gathered.sheet.cells
        more = f" It shows {MOST_COLUMNS} of its {cells.shape[1]:,} columns."
        caption = f"This is the start of {gathered.source}.{more * (cells.shape[1] > MOST_COLUMNS)}"
        self.shown |= {
            "first_rows": _excerpt(caption, cells.columns, cells.head(FIRST_ROWS).to_numpy()),
            "columns": list(cells.columns[:MOST_IN_A_MENU]),
            "paradigm": paradigm,
        }

    def refuse(self, error: InputError) -> None:
        sentences, cures = [getattr(error, "fact", str(error))], []
        if isinstance(error, ArgumentError):
            is_in_menus = error.argument == "columns"
            sentences.append(_CHOOSE_COLUMN if is_in_menus else self.kind.cure_for(error))
            self.shown["wanted"] = self.kind.part_field if error.argument == "part" else ""
        for cure in error.cures if isinstance(error, Ambiguous) else ():
            if cure.option == "stimuli" or any(map(_BLANK.search, cure.values)):
                sentences.append(in_words(cure))
                self.shown["wanted"] = settings_of(cure)[0][0]
            else:
                statement = re.sub("^(If|To) ", "", cure.when)
                button = statement[0].upper() + statement[1:]
                cures.append((button, ", ".join(cure.values), json.dumps(settings_of(cure))))
        refusal = without_scratch(" ".join(sentences), self.work.scratch)
        self.shown |= {"refusal": refusal, "cures": cures}


def _result(document: "Document") -> dict[str, Any]:
    from earmark_analysis.document.blocks import TableBlock
    from earmark_analysis.renderers.formatting import formatted

    shown: dict[str, Any] = {
        "reading": list(document.reading),
        "notes": list(document.notes),
        "findings": [(one.heading, list(one.sentences)) for one in document.findings],
    }
    blocks = (b for chapter in document.chapters for one in chapter.sections for b in one.blocks)
    if table := next((block for block in blocks if isinstance(block, TableBlock)), None):
        columns = formatted(table.rows.head(RESULT_ROWS))
        more = f" These are the first {RESULT_ROWS} rows." * (len(table.rows) > RESULT_ROWS)
        rows = zip(*(column.cells for column in columns), strict=True)
        shown["result"] = _excerpt(table.caption + more, [c.header for c in columns], rows)
    return shown


def _excerpt(caption: str, headers: Iterable[str], rows: Iterable[Sequence[str]]) -> dict[str, Any]:
    """For `parts/excerpt.html`."""

    def cut(cells: Iterable[str]) -> list[str]:
        texts = list(cells)[:MOST_COLUMNS]
        return [text[:LONGEST_CELL] + "…" * (len(text) > LONGEST_CELL) for text in texts]

    return {"caption": caption, "headers": cut(headers), "rows": list(map(cut, rows))}
