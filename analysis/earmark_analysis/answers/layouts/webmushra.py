"""webMUSHRA, whose service/write.php keeps a file for each type of page."""

import re
from dataclasses import replace

import pandas as pd

from earmark_analysis.answers.layouts.asking import is_given, refuse_pooling
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import begins_a_file, with_sessions
from earmark_analysis.answers.numbers import parse_numbers
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.answers.wide import stacked
from earmark_analysis.errors import Ambiguous, Cure

TEST, SESSION, PAGE = "session_test_id", "session_uuid", "trial_id"
#: The column that names what was judged, on each type of page.
MUSHRA, ABX, BS1116, LIKERT = JUDGED = (
    "rating_stimulus",
    "choice_non_reference",
    "rating_non_reference",
    "stimuli",
)
DIFFERENCE = "difference grade"
#: Some change the MUSHRA page's sliders to a scale that goes no higher than this.
SHORT_SCALE = 10
_TRAINING = re.compile(r"(?i)(?<![a-z])(train(ing)?|practi[cs]e)(?![a-z])")


class WebMushra(Layout):
    description = "results from webMUSHRA"
    headers = (TEST, SESSION, PAGE, *JUDGED[:3])

    def fits(self, sheet: Sheet) -> bool:
        headers = set(sheet.cells.columns)
        return (
            {TEST, PAGE} <= headers
            or {MUSHRA, "rating_score"} <= headers
            or {ABX, "choice_answer"} <= headers
            or {BS1116, "rating_non_reference_score"} <= headers
            or {LIKERT, "stimuli_rating"} <= headers
        )

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        judged = [header for header in JUDGED if header in sheet.cells]
        if len(judged) != 1:
            if is_given(sheet, asked, "answer"):
                return Preset(sheet, {"listener": SESSION})
            cause = (
                "there are several types of webMUSHRA page here. Name the file of one type."
                if judged
                else "Earmark analyzes webMUSHRA's MUSHRA, BS.1116, Likert and paired comparison "
                "pages, but not its spatial ones."
            )
            another = [Cure("For another page", "columns", ("answer=HEADER",))] * (not judged)
            raise Ambiguous(f"{sheet.origin.name}: {cause}", another)
        if not is_given(sheet, asked, "listener"):
            sheet = _with_listeners(sheet, judged[0])
        page = {MUSHRA: _mushra, ABX: _abx, BS1116: _bs1116, LIKERT: _likert}[judged[0]]
        preset = page(sheet, asked)
        shared = {"listener": SESSION, "sentence": PAGE, "system": judged[0]}
        return replace(preset, columns={**shared, **preset.columns})

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        if not asked.header_for("answer"):
            refuse_pooling(sheet, asked, [TEST])
        pages = sheet.cells[PAGE].unique() if PAGE in sheet.cells else ()
        if training := [page for page in pages if _TRAINING.search(page)]:
            cure = Cure("To leave training out", "without", (f"{PAGE}={','.join(training)}",))
            return sheet.telling(f"Every page counts, even “{training[0]}”. {cure}")
        return sheet


def _mushra(sheet: Sheet, asked: Reading) -> Preset:
    texts = sheet.cells[sheet.require("rating_score")]
    scores = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    paradigm = "rating" if scores.max() <= SHORT_SCALE else "mushra"
    return Preset(sheet, {"answer": "rating_score"}, paradigm)


def _abx(sheet: Sheet, asked: Reading) -> Preset:
    for word, reason in (("unknown", "with no answer"), ("undecided", "answered as undecided")):
        if word not in asked.recode:
            sheet = sheet.without(sheet.cells[sheet.require("choice_answer")] == word, reason)
    return Preset(sheet, {"answer": "choice_answer", "condition": ABX}, "abx")


def _bs1116(sheet: Sheet, asked: Reading) -> Preset:
    if asked.header_for("answer"):
        return Preset(sheet, paradigm="rating")
    own, reference = (
        parse_numbers(sheet.cells[sheet.require(header)], sheet.origin)
        for header in ("rating_non_reference_score", "rating_reference_score")
    )
    grades = (own - reference).round(6).map("{:g}".format)
    sheet = sheet.with_columns({DIFFERENCE: grades}).telling(
        "A difference grade is the condition's grade minus the hidden reference's, so 0 means "
        "that no difference was heard."
    )
    return Preset(sheet, {"answer": DIFFERENCE}, "rating", {"scale": (-4, 4)})


def _likert(sheet: Sheet, asked: Reading) -> Preset:
    scales = [header for header in sheet.cells if re.fullmatch(r"stimuli_rating\d+", str(header))]
    if scales and not (asked.header_for("answer") or asked.wide):
        slots = [{"answer": str(header)} for header in scales]
        return Preset(stacked(sheet, slots, [{"scale": s["answer"]} for s in slots]), {}, "rating")
    return Preset(sheet, {"answer": "stimuli_rating"}, "rating")


def _with_listeners(sheet: Sheet, judged: str) -> Sheet:
    """Only the MUSHRA file of newer versions names its sessions."""
    cells = sheet.cells
    timed = not {"rating_time", "choice_time"}.isdisjoint(cells.columns)
    if SESSION in cells:
        return sheet.without(cells.duplicated() & timed, "submitted twice")
    starts = _starts(sheet, judged)
    sheet = with_sessions(
        sheet, starts, "where a page comes again or the questionnaire's answers change"
    )
    sessions = starts.cumsum()
    contents = pd.util.hash_pandas_object(cells, index=False).groupby(sessions).agg(tuple)
    return sheet.without(sessions.map(contents.duplicated()) & timed, "submitted twice")


def _starts(sheet: Sheet, judged: str) -> "pd.Series[bool]":
    """Sessions are appended whole, with the questionnaire's answers before `trial_id`."""
    cells, page = sheet.cells, sheet.require(PAGE)
    person = cells.iloc[:, : list(cells.columns).index(page)]
    changes = begins_a_file(sheet) | (person != person.shift()).any(axis=1)
    trials = pd.Series(zip(cells[page], cells[judged], strict=True), cells.index)
    flags, seen = [], set[tuple[str, str]]()
    for change, trial in zip(changes, trials, strict=True):
        flags.append(change or trial in seen)
        if flags[-1]:
            seen.clear()
        seen.add(trial)
    starts = pd.Series(flags, cells.index)
    # Where only a repeat tells two sessions apart, they must hold the same trials.
    heard = trials.groupby(starts.cumsum()).transform(lambda own: hash(frozenset(own)))
    cures = [
        Cure(f"If '{header}' names the listeners", "columns", (f"listener={header}",))
        for header in person.columns.drop(TEST, errors="ignore")
    ]
    if (unclear := starts & ~changes & (heard != heard.shift(fill_value=0))).any():
        cause = (
            "{} comes again, but among other pages than before, so it is unclear where a session "
            "begins. Add a column named listener."
        )
        raise sheet.origin.error(cells[page][unclear], cause, *cures)
    if _seems_sorted(sheet, judged, starts, person):
        raise Ambiguous(
            f"{sheet.origin.name}: the rows seem to have been sorted, so it is unclear where a "
            "session begins. Use the file as webMUSHRA wrote it, or add a column named listener.",
            cures,
        )
    return starts


def _seems_sorted(
    sheet: Sheet, judged: str, starts: "pd.Series[bool]", person: pd.DataFrame
) -> bool:
    """Sorting scatters a session, so that its questionnaire's answers come again and again."""
    again = person[starts].duplicated() & ~begins_a_file(sheet)[starts]
    if person.empty or 2 * again.sum() < starts.sum():
        return False
    pages, stimuli = sheet.cells[sheet.require(PAGE)], sheet.cells[judged]
    if any(1 < (one != one.shift()).sum() == one.nunique() for one in (pages, stimuli)):
        return True
    # A MUSHRA page is saved with all its stimuli.
    own = stimuli.groupby([starts.cumsum(), pages]).transform("size")
    alone = (own == 1) & (stimuli.groupby(pages).transform("nunique") > 1)
    return judged == MUSHRA and bool(alone.mean() > 1 / 3)


LAYOUT = WebMushra()
