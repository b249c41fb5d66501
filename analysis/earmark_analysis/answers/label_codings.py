"""How labels and tags are written. Any text could be a label, so little is taken for granted."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from earmark_analysis.answers.codes import as_it_stands, as_missing
from earmark_analysis.answers.codings import MAYBE_NOTHING, NEVER_WORDS, Coding, recode
from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.answers.spellings import settled
from earmark_analysis.errors import Cure

SEPARATOR = "|"
_LONGEST_LIST = 5000


@dataclass(frozen=True)
class Labels(Coding):
    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        sheet = self.rewritten(sheet, _unlisted)
        kept = map(str.casefold, matching(NEVER_WORDS, reading.keep))
        sheet = self.without_skipped(sheet, self.nothing.difference(kept))
        labels = self.labels_in(self.texts(sheet))
        sure = matching(MAYBE_NOTHING, reading.keep)
        true = []
        if "truth" in sheet.cells:
            truth = sheet.cells["truth"]
            unknown = truth.isin([word for word in MAYBE_NOTHING if word not in sure])
            sheet = sheet.with_columns({"truth": truth.mask(unknown, "")})
            if unknown.any():
                sheet = sheet.telling(f"It took the truth “{truth[unknown].iloc[0]}” as unknown.")
            true = self.labels_in(sheet.cells["truth"].unique())
        if doubted := [label for label in labels if label in MAYBE_NOTHING and label not in sure]:
            cause = "{} could be a label, or stand for no answer."
            whole = [text for text in self.texts(sheet) if text in doubted]
            self.refuse(sheet, whole, cause, *self.cures(doubted))
        self.refuse_codes(sheet, self.texts(sheet), (*reading.keep, *true))
        sheet, chosen = settled(sheet, [self.column], [*true, *labels], reading.letter_case)
        for column in self.columns(sheet) if chosen else ():
            new = {text: self.each(text, chosen) for text in sheet.cells[column].unique()}
            sheet = sheet.with_columns({column: sheet.cells[column].map(new)})
        return sheet

    @property
    def nothing(self) -> frozenset[str]:
        return NEVER_WORDS | {""}

    def split(self, text: str) -> list[str]:
        return [text]

    def labels_in(self, texts: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(label for text in texts for label in self.split(text) if label))

    def each(self, text: str, new: dict[str, str]) -> str:
        return SEPARATOR.join(new.get(label, label) for label in self.split(text))

    def cures(self, doubted: Sequence[str]) -> list[Cure]:
        return [as_missing(doubted), as_it_stands(doubted, "If it is a label")]


@dataclass(frozen=True)
class JoinedLabels(Labels):
    """Any number of labels. An empty answer has none, and counts."""

    @property
    def nothing(self) -> frozenset[str]:
        return NEVER_WORDS

    def split(self, text: str) -> list[str]:
        return [tag.strip() for tag in text.split(SEPARATOR)]

    def recoded(self, sheet: Sheet, reading: Reading) -> Sheet:
        def rewrite(text: str) -> str:
            tags = self.split(_unlisted(text).replace(reading.separator or SEPARATOR, SEPARATOR))
            return SEPARATOR.join(filter(None, (recode(tag, reading.recode) for tag in tags)))

        return self.rewritten(sheet, rewrite, reading.recode or reading.separator)

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        sheet = super().tidied(sheet, reading)
        texts = self.texts(sheet)
        if reading.wide and set(map(str.casefold, texts)) <= {"0", "1", "true", "false"}:
            cause = "{} says whether a tag applied. Write each answer's tags in one cell instead."
            self.refuse(sheet, texts, cause)
        for mark in () if reading.separator else (*"#;、，\n,+/&", " and ", " "):
            joins = _joined_by(mark, self.labels_in(texts), any(SEPARATOR in t for t in texts))
            self.refuse(
                sheet,
                [text for text in texts if not joins.isdisjoint(self.split(text))],
                f"{{}} could be one tag, or several with '{mark}' between them.",
                Cure("If they are several", "separator", (mark,)),
                Cure("If it is one", "separator", (SEPARATOR,)),
            )
        return sheet

    def cures(self, doubted: Sequence[str]) -> list[Cure]:
        untagged = Cure("If it means that no tag applied", "recode", (f"{','.join(doubted)}=",))
        return [*super().cures(doubted), untagged]


def _joined_by(mark: str, labels: Sequence[str], barred: bool) -> set[str]:
    """The labels that look like several. If the file has bars too, that takes more to show."""
    pieces = {label: frozenset(filter(None, map(str.strip, label.split(mark)))) for label in labels}
    uses = Counter(piece for own in pieces.values() for piece in own)
    orders = Counter(pieces.values())
    return {
        label
        for label, own in pieces.items()
        if len(own) > 1
        and (
            orders[own] > 1
            or own <= pieces.keys()
            or (not barred and mark in "#;、，\n")
            or (not barred and mark in ",+" and any(uses[piece] > 1 for piece in own))
        )
    }


def _unlisted(text: str) -> str:
    """A list as JSON, Python, PostgreSQL or Label Studio writes it, with bars between its items.

    >>> _unlisted("['hum', 'hiss']"), _unlisted('{"choices": ["hum"]}'), _unlisted("[ʃ]")
    ('hum|hiss', 'hum', '[ʃ]')
    """
    if braced := re.fullmatch(r'\{([^{}:"]*)\}', text):
        return braced[1].replace(",", SEPARATOR)
    if not text.startswith(("['", '["', "[]", '{"choices"')) or len(text) > _LONGEST_LIST:
        return text
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    tags = value.get("choices") if isinstance(value, dict) else value
    return SEPARATOR.join(map(str, tags)) if isinstance(tags, list) else text
