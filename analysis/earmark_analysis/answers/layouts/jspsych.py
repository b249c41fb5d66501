"""jsPsych: a row or a record for each screen, of which only some ask about a clip."""

import re
from collections.abc import Iterator

import pandas as pd

from earmark_analysis.answers.layouts.asking import chosen_question, is_given, refuse_pooling
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import (
    AUDIO,
    as_stimulus,
    begins_a_file,
    parsed,
    spread,
    with_sessions,
)
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Ambiguous, Cure

TYPE, INDEX, RESPONSE = "trial_type", "trial_index", "response"
#: Columns that are added: a screen's place since the last clip, and a survey's name for a question.
SCREEN, QUESTION = "screen since clip", "survey question"
#: Before version 6.3, plugins had these names for the response.
OLDER = ("button_pressed", "key_press", "responses")
#: As the tutorials tell practice and fixation from the test.
TASKS = ("task", "phase", "test_part")
_FIXED = re.compile(
    rf"{TYPE}|{INDEX}|{RESPONSE}|{'|'.join(OLDER)}|rt|time_elapsed|internal_node_id|plugin_version"
    r"|success|timeout|failed_\w+|slider_start|question_order|view_history"
)
_LISTENER = re.compile(r"(?i)(subj(ect)?|participant|worker|prolific|run)[_ ]?(p?id|code)?")
_CLIP = rf"""(?i)(?:^|src=["']?)([^"'<>]{{1,1000}}{AUDIO})(?:$|["'?\s>])"""
_FROM_ZERO = r"button-response|survey-likert"


class JsPsych(Layout):
    description = "results from jsPsych"
    headers = (TYPE, INDEX, "time_elapsed")

    def fits(self, sheet: Sheet) -> bool:
        headers = set(sheet.cells.columns)
        return {TYPE, INDEX} <= headers and not headers.isdisjoint({RESPONSE, *OLDER})

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        own = [header for header in sheet.cells.columns if not _FIXED.fullmatch(header)]
        index = pd.to_numeric(sheet.cells[INDEX], errors="coerce")
        starts = begins_a_file(sheet) | (index <= index.shift())
        columns = {}
        if not is_given(sheet, asked, "listener"):
            if header := _listeners(sheet, starts):
                columns["listener"] = header
            elif index[starts].nunique() == 1:
                sheet = with_sessions(sheet, starts, f"where “{INDEX}” starts again")
        sheet = _with_responses(_with_clips(sheet, starts, own))
        # A column named answer often holds the right answer.
        if name := chosen_question(sheet, asked, [RESPONSE, *filter(None, [sheet.find("answer")])]):
            columns["answer"] = name
        return Preset(sheet, columns, own=own)

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        answer = sheet.require(asked.header_for("answer") or RESPONSE)
        for rows, reason in _other_screens(sheet, answer):
            if not (rows := rows[sheet.cells.index]).all():
                sheet = sheet.without(rows, reason)
        refuse_pooling(sheet, asked, (TYPE, *TASKS, SCREEN, QUESTION))
        if not sheet.cells[SCREEN].isin(["", "1"]).all():
            sheet = sheet.telling(
                "A screen with no clip of its own was taken to be about the last clip before it."
            )
        choices = sheet.cells[answer][sheet.cells[TYPE].str.contains(_FROM_ZERO)]
        places = [int(text) for text in choices.unique() if re.fullmatch(r"\d\d?", text)]
        if not places or asked.recode or answer not in (RESPONSE, *OLDER):
            return sheet
        # Naming the column takes it as it stands, unless that was needed to choose it.
        as_it_stands = asked.header_for("answer") and not sheet.find("answer")
        if paradigm in ("rating", "mushra") and not as_it_stands:
            raise _unknown_scale(sheet, max(places) + 1)
        return sheet.telling("jsPsych numbers the choices from 0, so 0 is the first choice.")


def _listeners(sheet: Sheet, starts: "pd.Series[bool]") -> str | None:
    """A sentence has a subject too, but a listener's name stays the same throughout a session."""
    headers = [header for header in sheet.cells.columns if _LISTENER.fullmatch(header)]
    for header in sorted(headers, key=lambda one: one.startswith("run")):
        names = sheet.cells[header]
        if (
            not names.isin(["", "null"]).any()
            and names.groupby(starts.cumsum()).nunique().max() == 1
        ):
            return header
    return None


def _with_clips(sheet: Sheet, starts: "pd.Series[bool]", own: list[str]) -> Sheet:
    """One screen often plays the clip, and the next one asks about it."""
    cells, sessions = sheet.cells, starts.cumsum()
    shown = cells["stimulus"] if "stimulus" in cells else pd.Series("", cells.index, dtype=str)
    clips = played = shown.str.extract(_CLIP, expand=False)
    if header := as_stimulus(sheet, [one for one in own if one != "stimulus"]).get("stimulus"):
        clips = played.fillna(cells[header].str.extract(_CLIP, expand=False))
    clips = clips.groupby(sessions).ffill()
    trials = (starts | played.notna() | (clips != clips.shift())).cumsum()
    screens = cells.groupby(trials).cumcount() + 1
    # A screen that follows a clip only once in a session is a questionnaire, or the farewell.
    recurs = screens.groupby([cells[TYPE], screens]).transform("size") > starts.sum()
    about = clips.notna() & (recurs | (screens == 1))
    return sheet.with_columns(
        {"stimulus": clips.where(about, shown), SCREEN: screens.astype(str).where(about, "")}
    )


def _with_responses(sheet: Sheet) -> Sheet:
    """A survey's response is an object, with an answer for each of its questions."""
    responses = pd.Series("", sheet.cells.index, dtype=str)
    for header in (RESPONSE, *OLDER):
        if header in sheet.cells:
            responses = responses.mask(responses == "", sheet.cells[header].replace("null", ""))
    records = [
        [{QUESTION: name, RESPONSE: one} for name, one in survey.items()]
        if isinstance(survey := parsed(text), dict) and survey
        else [{QUESTION: "", RESPONSE: text}]
        for text in responses
    ]
    return spread(sheet, records, "question of a survey")


def _other_screens(sheet: Sheet, answer: str) -> Iterator[tuple["pd.Series[bool]", str]]:
    """The rows of each kind of screen that does not ask about the clips, with the reason."""
    cells = sheet.cells
    kinds = [cells[header] for header in (TYPE, SCREEN, QUESTION)]
    variety = cells[answer].where(cells[answer] != "").groupby(kinds).transform("nunique")
    yield variety == 0, "of screens that take no answer"
    # The clips may be those of a headphone check, and the test may not name its own.
    sizes, clipless = variety.groupby(kinds).transform("size"), cells[SCREEN] == ""
    yield clipless & (sizes < ((variety > 1) & ~clipless).sum()), "of screens about no clip"
    yield variety == 1, "of screens whose answer never varies"


def _unknown_scale(sheet: Sheet, choices: int) -> Ambiguous:
    """The last choices may never have been chosen, so a falling scale is taken to have five."""
    top = max(choices, 5)
    readings = {
        "If they stood for 1, 2, 3 and so on": range(1, choices + 1),
        f"If they ran from {top} down to 1": range(top, top - choices, -1),
        "If they stood for 0, 1, 2 and so on": range(choices),
    }
    return Ambiguous(
        f"{sheet.origin.name}: jsPsych numbers the choices from 0, and does not save their labels.",
        [
            Cure(when, "recode", (",".join(f"{i}={value}" for i, value in enumerate(values)),))
            for when, values in readings.items()
        ],
    )


LAYOUT = JsPsych()
