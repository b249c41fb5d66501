"""The ways in: one part from a file or a data frame, or a whole study. Both share one path."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from earmark_analysis.answers.files import Responses
from earmark_analysis.answers.pipeline import open_answers, read_part, role_names
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.selection import OUTCOME
from earmark_analysis.answers.sheet import Origin, Sheet, sheet_from_frame
from earmark_analysis.answers.spellings import with_one_spelling
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.errors import ArgumentError, InputError, listing
from earmark_analysis.paradigms import all_analyses, find_analysis, require_analysis
from earmark_analysis.reports.account import Account
from earmark_analysis.reports.chapters import file_document, study_document
from earmark_analysis.reports.exclusions import effect_of_exclusions
from earmark_analysis.reports.factors.attributes import possible_columns
from earmark_analysis.reports.parts import PartAnalysis
from earmark_analysis.reports.planned import check_names
from earmark_analysis.reports.refitting import refitting_files
from earmark_analysis.reports.renaming import (
    file_as_printed,
    printed_tables,
    study_as_printed,
    supplements_as_printed,
)
from earmark_analysis.reports.report import Report, TableMakers
from earmark_analysis.reports.study_listeners import as_analyzed, study_listeners

_UNANSWERED = "Nobody has answered this part."


def analyze(
    responses: Responses, paradigm: str | None = None, *, part: str | None = None, **options: Any
) -> Report:
    """Analyze a table of answers. Bad input raises `InputError`.

    Args:
        responses: A data frame, or the path of a file or a folder, or a list of paths.
        paradigm: What listeners were asked, such as "rating" or "same-different". It may be left
            out where the tool that wrote the file tells it.
        part: Which part to analyze, in an export that has several.
        **options: Those below. A list may also be text with commas, as by="speaker, noise".

    Returns:
        A `Report`. Its `tables` are data frames, and `write(folder)` writes every format.

    Options for reading, in the order in which they apply. In a value, * stands for any text:
        encoding: That of text files, as "GBK", if it is not UTF-8, UTF-16 or Windows-1252.
        sheets: The sheets of a workbook to read as one table, or "*" for all.
        layout: The tool that wrote the file. By default its headers tell, and "plain" means none.
        columns: The header of each role that goes by another name, as {"system": "vocoder"}.
        ignore: Columns to leave unread.
        wide: The pattern of the headers that hold answers, as "{system}_{sentence}".
        split: Patterns that take columns out of one, as {"url": "*/{system}/{sentence}.wav"}.
        stimuli: The path of a table of clips, whose columns are added where its `file` is the
            answer's `stimulus`.
        only: The rows to keep, as {"status": ["approved", "submitted"]}.
        without: The rows to leave out, as {"trial": "training"}.
        unknown: Values of other columns that stand for an empty cell, as {"confidence": 99}.
        missing: Further answers that mean no answer, as [-1, 99].
        recode: Answers to rewrite, as {"1": "first", "2": "second"}.
        separator: What stands between the tags of one answer, if it is not |.
        keep: Values that look like slips or codes, but are meant as they stand.
        letter_case: "ignore" makes vits and VITS one system, and "keep" makes them two.
        copies: "drop" counts once a session that comes twice, and "keep" takes it as a repeat.

    Options of every paradigm:
        exclude: Listeners to leave out.
        pool_groups: True analyzes all groups as one.
        speakers: "random" makes intervals and tests hold for new speakers, and "fixed" for those
            tested. By default, they are random from five speakers up.
        looks: 2 if listeners were added once after seeing results, and so on. Every adjusted p is
            multiplied by its square. For a test that could stop early, give each look's share of
            the information, as (0.42, 0.68).
        names: The names to print, in the order to print them, as {"ckpt_40k": "Proposed"} or
            "ckpt_40k=Proposed, baseline". `tables` and the CSV files keep the names as given.

    Options of rating, mushra, preference, transcription, same-different, abx and classification:
        planned: The comparisons that the test is for, as ["proposed vs baseline"]. The report opens
            with them, and corrects them among themselves alone.
        margin: The largest difference that does not matter, in the units of the table `planned`.
        by: Columns to cross with the systems or conditions, such as "gender" or "group". Each gets
            cell means, a test of the interaction, and comparisons within its values.

    Options of rating, mushra, preference, transcription and classification:
        contenders: The systems that findings are about. By default, all but references and anchors.

    Options of best-worst and word-marking:
        planned: As above, and so are the next two.
        by: Columns to cross with the systems.
        contenders: The systems that findings are about.
        margin: The largest difference that does not matter.

    Options of word-marking:
        best: "highest" ranks first the system with the most words marked, and not the fewest.

    Options of rating and mushra:
        correlate: Numeric columns, such as objective metrics, to correlate with the ratings.
        baseline: The system that the others should be as good as, to within `margin`.
        best: "lowest" where a low rating is good, or that by scale, as {"accent": "lowest"}.
        scale: The lowest and highest rating, as (1, 5), or those by scale, as {"accent": (1, 9)}.
        ordinal: True adds a cumulative-link mixed model, which takes the ratings as only ordered.

    Options of mushra:
        screen: False turns off the rule that excludes listeners who miss the hidden reference.
        reference: The hidden reference, where it is not named "reference".

    Options of preference:
        baseline: The systems that graded scores are relative to.
        highest_grade: Such as 2, for grades from −2 to 2. By default 3, or the largest given.
        shuffled: The clips were played in a shuffled order, which the table does not record.
        ordinal: True adds a cumulative-link mixed model of graded answers.

    Options of same-different:
        merge_mirrors: True counts the conditions A/B and B/A as one.
        target: Names to which every other is compared. By default, one that is in every pair.
        color: The attribute that colors the map.
        kinds: The names that share a color on the map, as {"Ahocoder": ["A", "E"]}.
        join: Points of the map to join with dotted lines.

    Options of classification and tagging:
        by: Columns whose combinations each get a stacked bar.
        leave_out: Labels that a further mean of the agreement figures leaves out.
        set_aside: Follow-up answers that keep a clip out of the corpus.
        min_probability: A consensus less probable than this is not trusted. By default, 0.8.
        smoothing: False gives Dawid and Skene's method exactly as published.
        iterations: Run exactly this many iterations of EM, instead of until it converges.

    Options of classification:
        continuum: A numeric column along which to give identification curves.
        choices: How many labels each trial offered, to correct the scores for guessing.

    Options of transcription:
        spellings: Words that count as the same, as {"color": ["colour"]}.
    """
    analysis = load_part(responses, paradigm, part, options)
    check_names(analysis.whole)
    attachments = partial(refitting_files, [analysis])
    printed = file_as_printed(analysis)
    makers = None if printed is analysis else partial(printed_tables, printed)
    return Report(analysis.tables(), partial(file_document, printed), attachments, makers)


def check_options(paradigm: str, options: Mapping[str, Any]) -> None:
    """Refuse an unknown paradigm, a misspelt option or an invalid value, without any answers."""
    require_analysis(paradigm).options_type.checked(Reading.out_of(options)[1])


def load_part(
    responses: Responses,
    paradigm: str | None,
    part: str | None,
    options: Mapping[str, Any],
    like: PartAnalysis | None = None,
) -> PartAnalysis:
    """`options` are those for reading and those of the analysis. `like` is compared with it."""
    reading, options = Reading.out_of(options)
    roles = require_analysis(paradigm).roles if paradigm else ()
    opened = open_answers(responses, reading, paradigm, role_names(roles))
    if not opened.paradigm:
        raise ArgumentError(
            f"{opened.sheet.origin.name} does not tell what kind of test it was.",
            f"Give --paradigm, or in Python `paradigm=`, with one of: {listing(all_analyses())}.",
            "paradigm",
        )
    kind = require_analysis(opened.paradigm)
    name, sheet = read_part(opened, kind.roles, kind.coding, part, like.sheet if like else None)
    context = PartContext(name, opened.paradigm, options={**opened.options, **options})
    if reading.letter_case or not opened.layout.exact:
        by = getattr(kind.options_type.checked(context.options), "by", ())
        stocks = [possible_columns(sheet.cells, one) for one in by]
        sheet = with_one_spelling(sheet, reading.letter_case, stocks=stocks)
    return PartAnalysis(kind, sheet, context)


def analyze_study(responses: pd.DataFrame, context: StudyContext) -> Report:
    """Analyze the rows of a study's responses.csv, with a chapter for each part.

    A part that cannot be analyzed says why in its chapter, and costs the others nothing.
    """
    origin = Origin("responses.csv", exact=True)
    sheet = sheet_from_frame(responses, origin, range(2, len(responses) + 2))
    listeners = study_listeners(context)
    if "listener" in sheet.cells:
        for column, values in listeners.set_index("listener")[["outcome", "reason"]].items():
            name = OUTCOME if column == "outcome" else "reason"
            sheet.cells[name] = (
                sheet.cells["listener"].map(values).astype(object).fillna("").astype(str)
            )
    outcomes = {part.name: _study_part(sheet, part) for part in context.parts}
    analyzed = {name: part for name, part in outcomes.items() if isinstance(part, PartAnalysis)}
    _introduce(list(analyzed.values()))
    listeners = as_analyzed(listeners, analyzed.values())
    parts = [_with_effect_of_exclusions(sheet, part, outcomes[part.name]) for part in context.parts]
    context = replace(context, parts=parts)
    tables = _study_tables(context, analyzed, listeners)
    attachments = partial(refitting_files, analyzed.values())
    failures = {
        n: why for n, why in outcomes.items() if isinstance(why, str) and why != _UNANSWERED
    }
    if not any(part.options.names for part in analyzed.values()):
        document = partial(study_document, context, outcomes, listeners)
        return Report(tables, document, attachments, parts=analyzed, failures=failures)

    printed, notes = study_as_printed(analyzed)
    _introduce(list(printed.values()))
    context = supplements_as_printed(context, printed)
    document = partial(study_document, context, {**outcomes, **printed}, listeners, notes)
    renamed = partial(_study_tables, context, printed, listeners)
    return Report(tables, document, attachments, renamed, parts=printed, failures=failures)


def _study_tables(
    context: StudyContext, analyzed: Mapping[str, PartAnalysis], listeners: pd.DataFrame
) -> TableMakers:
    tables: dict[str, Callable[[], pd.DataFrame | None]] = {}
    for part in context.parts:
        makers = printed_tables(analyzed[part.name]) if part.name in analyzed else {}
        makers |= {extra.name: partial(pd.DataFrame, extra.rows) for extra in part.supplements}
        tables |= {f"{part.name}/{name}": make for name, make in makers.items()}
    tables |= {extra.name: partial(pd.DataFrame, extra.rows) for extra in context.supplements}
    tables["listeners"] = lambda: listeners if len(listeners) else None
    tables["account"] = lambda: (
        Account(listeners, context.unlisted).table() if len(listeners) else None
    )
    return tables


def _study_part(sheet: Sheet, part: PartContext) -> PartAnalysis | str | None:
    """The part's analysis, or why it has none, or None if its paradigm never has one."""
    if (kind := find_analysis(part.paradigm)) is None:
        return None
    if "part" not in sheet.cells or not (rows := sheet.cells["part"] == part.name).any():
        return _UNANSWERED
    try:
        return PartAnalysis(kind, sheet.where(rows).named(role_names(kind.roles), {}), part)
    except InputError as error:
        return f"This part could not be analyzed. {error}"


def _with_effect_of_exclusions(
    sheet: Sheet, part: PartContext, outcome: PartAnalysis | str | None
) -> PartContext:
    if not isinstance(outcome, PartAnalysis) or "excluded" not in sheet.cells:
        return part
    cells = sheet.cells
    excluded = (cells["part"] == part.name) & (cells["excluded"] == "true")
    if not excluded.any():
        return part
    lifted = Sheet(cells.assign(analyzed=cells["analyzed"].mask(excluded, "true")), sheet.origin)
    if not isinstance(everyone := _study_part(lifted, part), PartAnalysis):
        return part
    return replace(part, supplements=[effect_of_exclusions(outcome, everyone), *part.supplements])


def _introduce(parts: list[PartAnalysis]) -> None:
    """Tell each analysis of those in other parts that concern the same listeners."""
    for part in parts:
        for keys, analysis in part.analyses:
            analysis.other_parts = [
                other
                for other_part in parts
                if other_part is not part
                for other_keys, other in other_part.analyses
                if all(keys.get(key) == value for key, value in other_keys.items())
            ]
