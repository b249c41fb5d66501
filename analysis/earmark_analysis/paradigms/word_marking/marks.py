"""Reads the numbers of marked words, and spreads answers out to a row for each word."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.answers.codes import as_missing
from earmark_analysis.answers.codings import NOTHING, Coding, recode
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Origin, Sheet
from earmark_analysis.errors import Cure
from earmark_analysis.scoring.words import needs_bars, read_numbers, words_of

_LIST = re.compile(r"""[\[({]?[\d\s|,;'"]*[\])}]?""")


@dataclass(frozen=True)
class WordNumbers(Coding):
    """An empty answer counts, since the listener may have found no word to mark."""

    def recoded(self, sheet: Sheet, reading: Reading) -> Sheet:
        def rewrite(text: str) -> str:
            return recode(text, reading.recode).replace(reading.separator or "|", "|")

        return self.rewritten(sheet, rewrite, reading.recode or reading.separator)

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        self.refuse(
            sheet,
            list(filter(_may_have_lost_a_zero, self.texts(sheet))),
            "{} may have lost a 0, since a spreadsheet can save 2,10 as the number 2,1. Write "
            "such answers with bars, as in 2|10.",
            Cure("If no 0 was lost", "separator", (",",)),
        )
        sheet = self.rewritten(sheet, _with_bars)
        texts = self.texts(sheet)
        # Beside lists that hold it, 0 is rather a sign that words were counted from 0.
        nothing = NOTHING | ({"0"} if not any(one.startswith("0|") for one in texts) else set())
        doubted = [text for text in texts if text and text.casefold() in nothing]
        self.refuse(
            sheet,
            doubted,
            "{} could mean no marked word, or no answer. Words count from 1.",
            Cure("If no word was marked", "recode", (f"{','.join(doubted)}=",)),
            as_missing(doubted),
        )
        return sheet


def _may_have_lost_a_zero(text: str) -> bool:
    """Two numbers that are in order only with a 0 after the second.

    >>> [_may_have_lost_a_zero(text) for text in ("2,1", "15,2", "1,2", "12,1", "3,2,1")]
    [True, True, False, False, False]
    """
    pair = re.fullmatch("([0-9]{1,3}),([1-9])", text)
    return pair is not None and int(pair[2]) <= int(pair[1]) < 10 * int(pair[2])


def _with_bars(text: str) -> str:
    """
    >>> [_with_bars(text) for text in ("[2, 5]", "2 5", "3.0", "[]", "2.5")]
    ['2|5', '2|5', '3', '', '2.5']
    """
    whole = text.removesuffix(".0")
    return "|".join(re.findall(r"\d+", whole)) if _LIST.fullmatch(whole) else text


def check_marks(answers: pd.DataFrame, origin: Origin) -> None:
    texts = answers["text"]
    words = texts.map({text: "|".join(w.text for w in words_of(text)) for text in texts.unique()})
    if (wordless := words == "").any():
        raise origin.error(texts[wordless], "{} has no words. Correct it.")
    if (unspaced := texts.isin(list(filter(needs_bars, texts.unique())))).any():
        cause = "{} is in a script without spaces. Put | between its words, as they were counted."
        raise origin.error(texts[unspaced], cause)
    clips = [answers["system"], answers["stimulus"]]
    if (other := words != words.groupby(clips).transform("first")).any():
        cause = "{} is not the text that this stimulus has in an earlier row. Correct one of them."
        raise origin.error(texts[other], cause)
    for _, cells in answers.filter(["answer", "truth"]).items():
        numbers = {text: read_numbers(text) for text in cells.unique()}
        last = cells.map(
            {text: np.nan if own is None else max(own, default=0) for text, own in numbers.items()}
        )
        if last.isna().any():
            cause = "{} is not a list of words' numbers. Count from 1, and write them as in 2|5."
            raise origin.error(cells[last.isna()], cause)
        if (beyond := last > words.str.count(r"\|") + 1).any():
            most = len(words_of(texts[beyond].iloc[0]))
            cause = (
                f"{{}} names a word that the text lacks: it has {most}. "
                "Correct it, or put | between the words as they were counted."
            )
            raise origin.error(cells[beyond], cause)


def numbers_in(cells: "pd.Series[str]") -> list[frozenset[int]]:
    known = {text: read_numbers(text) or frozenset() for text in cells.unique()}
    return [known[text] for text in cells]


def word_rows(lengths: "pd.Series[int]", marks: list[frozenset[int]]) -> pd.DataFrame:
    """For each word of each answer: the answer's `row` from 0, its `number`, and if `marked`."""
    sizes = lengths.to_numpy()
    starts, row = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    marked = np.zeros(len(row), bool)
    marked[[start + n - 1 for start, own in zip(starts, marks, strict=True) for n in own]] = True
    number = np.arange(len(row)) - starts[row] + 1
    return pd.DataFrame({"row": row, "number": number, "marked": marked})
