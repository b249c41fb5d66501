"""Power from a pilot's answers, or from typical variances."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import pandas as pd

from earmark_analysis.answers.files import Responses
from earmark_analysis.document.blocks import Chapter, Document
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms import find_analysis
from earmark_analysis.paradigms.comparing import ComparingOptions
from earmark_analysis.paradigms.plannable import Plannable, plannable_analyses
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.power.results import LARGEST, Power, Question
from earmark_analysis.power.stopping import Stopping
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.chapters import labeled_findings, labeled_sections
from earmark_analysis.reports.methods import software
from earmark_analysis.reports.parts import PartAnalysis, Slice, stacked_tables
from earmark_analysis.reports.planned import check_names, is_planned
from earmark_analysis.reports.renaming import all_as_printed
from earmark_analysis.reports.report import Report
from earmark_analysis.reports.what_was_read import what_was_read
from earmark_analysis.scoring.planned_pairs import read_pair
from earmark_analysis.statistics.power.thresholds import planned_test
from earmark_analysis.statistics.power.typical import typical_forecast

MOST_SIZES = 1000
#: A longer gap between two answers is a break.
LONGEST_GAP_SECONDS = 600


def plan_power(
    pilot: Responses | None,
    paradigm: str | None,
    difference: float,
    *,
    listeners: Sequence[int] = (),
    sentences: Sequence[int] = (),
    seconds: float | None = None,
    hourly_rate: float | None = None,
    stop_early: bool = False,
    systems: int | None = None,
    design: str | None = None,
    variances: Mapping[str, float] | None = None,
    part: str | None = None,
    options: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Report:
    """The chance of finding a difference, at each size of test. Bad input raises `InputError`.

    Args:
        pilot: A pilot's answers, as for `analyze`, or None to use typical variances.
        paradigm: What listeners will be asked, such as "rating" or "preference". It may be None
            where the tool that wrote the pilot tells it.
        difference: The smallest that matters: in points of the scale, or else percentage points.
        listeners: The numbers of listeners to tabulate. By default, usual ones.
        sentences: The numbers of sentences to tabulate.
        seconds: The time for one answer. By default, the pilot's pace or a usual one.
        hourly_rate: A listener's pay, in any currency, to add the cost.
        stop_early: Adds the power and the expected listeners of a study that may stop early.
        systems: Without a pilot, how many are compared. By default, 2, or all that are planned.
        design: Without a pilot, such as "latin-square" or "every" for ratings.
        variances: Without a pilot, your own for "listener", "sentence" or "residual".
        part: With a pilot, which part of an export it is.
        options: With a pilot, the options of its analysis. `help(analyze)` lists them. With or
            without one, `planned` gives the power of those comparisons.
        **reading: With a pilot, the options for reading it, such as `columns` and `wide`.

    Returns:
        A `Report`, whose tables are `power` and `needed`, and with `stop_early` also `stopping`.

    >>> report = plan_power(None, "rating", 0.5, systems=4, listeners=[20], sentences=[20, 40])
    >>> report.tables["power"]["power"].round(2).tolist()
    [0.71, 0.93]
    """
    options = {**{name: value for name, value in reading.items() if value}, **(options or {})}
    loaded = None if pilot is None else load_part(pilot, paradigm, part, options)
    if loaded:
        loaded = all_as_printed([loaded])[0][0]
    if not (paradigm := loaded.context.paradigm if loaded else paradigm):
        raise InputError(f"Name the paradigm. {suggestion('', plannable_analyses())}")
    kind = find_analysis(paradigm)
    if not (kind and issubclass(kind, Plannable)):
        cure = suggestion(paradigm, plannable_analyses())
        raise InputError(f"No power is planned for '{paradigm}'. {cure}")
    _check_numbers(difference, listeners, sentences, seconds, hourly_rate)
    ask = partial(Question, listeners=listeners, sentences=sentences, hourly_rate=hourly_rate)
    pace = kind.typical.seconds
    if loaded is None:
        planned = ComparingOptions.checked({"planned": options.pop("planned", ())}).planned
        if part or options:
            raise InputError("Columns, a part and options describe a pilot. Name its file.")
        if kind.typical.in_percent:
            difference = _percentage_points(difference)
        named = len({name for text in planned for name in read_pair(text)})
        count = max(2, named) if systems is None else systems
        if not 2 <= count <= MOST_SYSTEMS:
            raise InputError(f"There must be 2 to {MOST_SYSTEMS} systems, not {count}.")
        if count < named:
            raise InputError(f"The planned comparisons name {named} systems, not {count}.")
        forecast = typical_forecast(
            kind.typical, difference, count, design, variances or {}, len(planned)
        )
        question = ask(difference, seconds=seconds or pace)
        slices, source = [Slice({}, Power(forecast, question, from_pilot=False))], "no pilot"
    else:
        if systems or design or variances:
            raise InputError("A pilot has its own systems, design and variances. Leave those out.")
        whole = loaded.whole
        if not loaded.analyses:
            raise InputError(f"{whole.origin.name}: no answers are left. Use typical variances.")
        check_names(whole)
        planned = whole.options.planned
        if cast(Plannable, whole).in_percent():
            difference = _percentage_points(difference)
        question = ask(difference, seconds=seconds or _seconds_an_answer(whole.answers) or pace)
        slices, source = _pilot_slices(loaded, question), f"from {Path(whole.origin.name).name}"
    if stop_early:
        if not planned:
            raise InputError(
                "A study stops early by its planned comparisons. Name them with the option "
                "'planned', as in \"planned=proposed vs baseline\"."
            )
        slices += [Slice(one.keys, Stopping(cast(Power, one.topic))) for one in slices]
    return Report(
        stacked_tables(slices), partial(_document, slices, f"{paradigm} · {source}", loaded)
    )


def _percentage_points(difference: float) -> float:
    """No listening test looks for less than one point, so 0.1 is a share: 10 points."""
    if difference >= 100:
        raise InputError(f"A difference cannot be {difference:g} percentage points. Lower it.")
    return difference * 100 if difference < 1 else difference


def _check_numbers(
    difference: float,
    listeners: Sequence[int],
    sentences: Sequence[int],
    seconds: float | None,
    rate: float | None,
) -> None:
    for name, value in {
        "difference": difference,
        "time for an answer": seconds,
        "hourly rate": rate,
    }.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"The {name} is {value:g}. Give a number above 0.")
    for name, counts in {"listeners": listeners, "sentences": sentences}.items():
        if not all(2 <= count <= LARGEST for count in counts):
            raise InputError(f"Each number of {name} must be from 2 to {LARGEST:,}.")
    if max(len(listeners), 10) * max(len(sentences), 4) > MOST_SIZES:
        raise InputError(f"A table holds at most {MOST_SIZES:,} sizes. Ask for fewer.")


def _pilot_slices(pilot: PartAnalysis, question: Question) -> list[Slice]:
    name, slices = pilot.whole.origin.name, []
    for keys, analysis in pilot.analyses:
        try:
            forecast = cast(Plannable, analysis).forecast(question.difference)
        except InputError as error:
            place = "".join(f", {key} {value}" for key, value in keys.items())
            raise InputError(f"{name}{place}: {error}") from None
        if is_planned(analysis):
            test = planned_test(forecast.test, len(analysis.options.planned))
            forecast = replace(forecast, test=test)
        slices.append(Slice(keys, Power(forecast.with_floors(), question, from_pilot=True)))
    return slices


def _seconds_an_answer(answers: pd.DataFrame) -> float | None:
    """The pace of an export's listeners."""
    if "answered_at" not in answers:
        return None
    times = pd.to_datetime(answers["answered_at"], errors="coerce", format="ISO8601", utc=True)
    gaps = (
        (times - times.min()).dt.total_seconds().sort_values().groupby(answers["listener"]).diff()
    )
    gaps = gaps[gaps <= LONGEST_GAP_SECONDS]
    return float(gaps.mean()) if len(gaps) else None


def _document(slices: list[Slice], subtitle: str, pilot: PartAnalysis | None) -> Document:
    methods = dict.fromkeys(sentence for piece in slices for sentence in piece.topic.methods())
    forecasts = (piece.topic.forecast for piece in slices if isinstance(piece.topic, Power))
    return Document(
        title="Power",
        subtitle=subtitle,
        notes=list(dict.fromkeys(note for forecast in forecasts for note in forecast.notes)),
        findings=labeled_findings(slices),
        methods=[" ".join([*methods, software()])],
        chapters=[Chapter("Results", labeled_sections(slices))],
        reading=[" ".join(what_was_read(pilot))] if pilot else [],
    )
