"""How answers are written in other people's files. Each analysis names the coding of its own."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd

from earmark_analysis.answers.codes import CODES, as_it_stands, as_missing, codes_apart
from earmark_analysis.answers.matching import among, matching
from earmark_analysis.answers.numbers import numbers_in
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.selection import missed, tested
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import MOST_NAMED, Cure, listing

#: What spreadsheets and programs write for nothing, in lower case.
NOTHING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "undefined", "-", "."})
#: Those of them that could be labels or names, as programs spell them. People write "none".
MAYBE_NOTHING = ("None", "null", "NULL", "NA", "NaN", "nan", "undefined")
NEVER_WORDS = frozenset({"n/a", "#n/a", "<na>"})
#: The scale of ITU-T P.800. MTurk's template adds to each, as in "Good - Mostly natural speech".
_QUALITIES = {"bad": "1", "poor": "2", "fair": "3", "good": "4", "excellent": "5"}
_NUMBER, _WORDS = r"([-+−]?\d+(?:[.,]\d+)?)", r"[^\W\d_][^\d]*"
_NUMBER_AND_WORDS = (
    re.compile(rf"[(\[]?{_NUMBER}[\s.:=)\]–—(-]+{_WORDS}"),
    re.compile(rf"{_WORDS}?[\s:=(\[]+{_NUMBER}[)\]]?"),
)
_NO_OPINION = re.compile(
    r"(?i)\b(n/?a|not applicable|no (answer|opinion|audio|sound)|not sure|unsure|skip\w*|missing"
    r"|(do|can|could)( ?not|n?['’]t) (know|tell|say|rate|hear|judge|decide))\b"
)


@dataclass(frozen=True)
class Coding:
    """Text that is taken as it stands, an empty answer included."""

    #: The role that holds the answers.
    column: str = "answer"

    def read(self, sheet: Sheet, reading: Reading) -> Sheet:
        """In a study's own answers, only what `reading` asks for is done."""
        if reading.missing:
            marked = among(sheet.cells[self.column], reading.missing)
            sheet = self._without(sheet, marked, "with no answer")
        sheet = self.recoded(sheet, reading)
        return sheet if sheet.origin.exact else self.tidied(sheet, reading)

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        """Rewrite what can mean only one thing, and refuse what could mean two."""
        return sheet

    def recoded(self, sheet: Sheet, reading: Reading) -> Sheet:
        return self.rewritten(sheet, lambda text: recode(text, reading.recode), reading.recode)

    def rewritten(
        self, sheet: Sheet, rewrite: Callable[[str], str], needed: object = True
    ) -> Sheet:
        """Rewrite the answers, and the truth, which is written as they are."""
        changes: dict[str, str] = {}
        for column in self.columns(sheet) if needed else ():
            cells = sheet.cells[column]
            new = {text: rewrite(text) for text in cells.unique()}
            if changed := {old: text for old, text in new.items() if text != old}:
                sheet, changes = sheet.with_columns({column: cells.map(new)}), changes | changed
        told = joined(
            f"“{old}” as {f'“{new}”' if new else 'empty'}" for old, new in changes.items()
        )
        return sheet.telling(f"It read {told}.") if changes else sheet

    def columns(self, sheet: Sheet) -> list[str]:
        return [column for column in (self.column, "truth") if column in sheet.cells]

    def without_skipped(self, sheet: Sheet, nothing: frozenset[str] = NOTHING) -> Sheet:
        cells = sheet.cells[self.column]
        skipped = [text for text in cells.unique().tolist() if text.casefold() in nothing]
        return self._without(sheet, cells.isin(skipped), "with no answer") if skipped else sheet

    def texts(self, sheet: Sheet) -> list[str]:
        """The distinct answers that will be analyzed."""
        return list(sheet.cells[self.column][tested(sheet)].unique().tolist())

    def refuse(self, sheet: Sheet, texts: Sequence[str], cause: str, *cures: Cure) -> None:
        """Refuse the answers that are among `texts`, if there are any."""
        if texts:
            cells = sheet.cells[self.column]
            raise sheet.origin.error(cells[cells.isin(texts) & tested(sheet)], cause, *cures)

    def as_events(self, sheet: Sheet, texts: Sequence[str]) -> list[Cure]:
        """In a log of events, one column tells the answers from the rows that hold `texts`."""
        cells = sheet.cells
        others = cells[self.column].isin(texts)
        for name, column in cells.drop(columns=self.column).items() if (~others).sum() > 1 else ():
            if len(own := column[~others].unique()) == 1 and own[0] not in {"", *column[others]}:
                kept = f"{sheet.origin.headers.get(str(name), name)}={own[0]}"
                return [Cure("If only some rows are answers", "only", (kept,))]
        return []

    def refuse_codes(self, sheet: Sheet, texts: Sequence[str], keep: Sequence[str]) -> None:
        """Among words, too, a number such as 99 is set apart."""
        numbers = numbers_in(texts)
        words = np.isnan(numbers)
        found = codes_apart([*numbers[~words].tolist(), *[1.0, 2.0] * bool(words.any())])
        apart = compress(texts, np.isin(numbers, found))
        if codes := [text for text in apart if not matching([text], keep)]:
            cures = as_missing(codes), as_it_stands(codes, "If it is a real answer")
            self.refuse(sheet, codes, "{} is set apart from the other answers.", *cures)

    def _without(self, sheet: Sheet, rows: "pd.Series[bool]", reason: str) -> Sheet:
        """A trial that missed its deadline has no answer either, but is counted as such."""
        return sheet.without(rows & ~missed(sheet), reason)


@dataclass(frozen=True)
class Transcripts(Coding):
    """An empty one counts, since the listener may have understood nothing."""

    def columns(self, sheet: Sheet) -> list[str]:
        return [self.column]

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        truths = sheet.cells["truth"].unique()
        meant = {*matching(MAYBE_NOTHING, reading.keep), *truths}
        sheet = self.without_skipped(sheet, NEVER_WORDS)
        doubted = [
            text for text in self.texts(sheet) if text in MAYBE_NOTHING and text not in meant
        ]
        self.refuse(
            sheet,
            doubted,
            "{} could have been typed, or stand for an empty cell.",
            as_missing(doubted),
            Cure("If the listener typed nothing", "recode", (f"{','.join(doubted)}=",)),
            as_it_stands(doubted, "If it was typed"),
        )
        return sheet


@dataclass(frozen=True)
class Numbers(Coding):
    """Ratings, which may come with their labels, as "4 - Good". The analysis knows their scale."""

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        if not np.isnan(numbers_in(sheet.cells[self.column].unique().tolist())).any():
            return sheet
        sheet = self.without_skipped(sheet)
        texts = self.texts(sheet)
        if not (worded := list(compress(texts, np.isnan(numbers_in(texts))))):
            return sheet
        numbers = {text: number for text in worded if (number := number_with_words(text))}
        doubted = [t for t in numbers if _NO_OPINION.search(t) and not matching([t], reading.keep)]
        cures = as_missing(doubted), as_it_stands(doubted, "If it is a point of the scale")
        self.refuse(sheet, doubted, "{} may be no rating.", *cures)
        # Good and bad alone are another scale.
        words = {text: text.partition(" - ")[0].casefold() for text in texts}
        if not numbers and len(used := set(words.values())) > 2 and used <= set(_QUALITIES):
            numbers = {text: _QUALITIES[word] for text, word in words.items()}
        if others := [text for text in worded if text not in numbers]:
            rules = tuple(f"{text}=NUMBER" for text in others[:MOST_NAMED])
            cures = Cure("If words stand for numbers", "recode", rules), as_missing(others[:1])
            cause = "{} is not a number, such as 4, -2 or 3.5."
            self.refuse(sheet, others, cause, *self.as_events(sheet, others), *cures)
        return self.rewritten(sheet, lambda text: numbers.get(text, text))


@dataclass(frozen=True)
class Scores(Numbers):
    """Numbers on no scale."""

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        sheet = super().tidied(sheet, reading)
        # Scores are many and all different, so only a file that holds a code is looked into.
        if sheet.cells[self.column].isin([f"{c}{end}" for c in CODES for end in ("", ".0")]).any():
            self.refuse_codes(sheet, self.texts(sheet), reading.keep)
        return sheet


@dataclass(frozen=True)
class Choices(Coding):
    """One of a few words."""

    #: Each word, with the other ways in which it is written. All are in lower case.
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        meant = {other: word for word, others in self.words.items() for other in others}
        sheet = self.without_skipped(sheet)
        sheet = self.rewritten(sheet, lambda text: meant.get(text.casefold(), text))
        if unknown := [text for text in self.texts(sheet) if text.casefold() not in self.words]:
            words = sorted(self.words, key=lambda word: word not in unknown[0].casefold())
            cures = [Cure(f"If it means {w}", "recode", (f"{unknown[0]}={w}",)) for w in words]
            cause = f"{{}} is not one of: {listing(self.words)}."
            cause += f" The file also has: {listing(unknown[1:])}." * (len(unknown) > 1)
            self.refuse(
                sheet,
                unknown,
                cause,
                *self.as_events(sheet, unknown),
                *cures,
                as_missing(unknown[:1]),
            )
        return sheet


def recode(text: str, rules: Mapping[str, str]) -> str:
    """By the first rule that fits. One in the very same letter case comes before all."""
    fitting = (new for old, new in rules.items() if matching([text], [old]))
    return rules[text] if text in rules else next(fitting, text)


def number_with_words(text: str) -> str | None:
    """
    >>> [number_with_words(text) for text in ("4 - Good", "Much worse (-3)", "3 or 4", "4k")]
    ['4', '-3', None, None]
    """
    return next((found[1] for one in _NUMBER_AND_WORDS if (found := one.fullmatch(text))), None)
