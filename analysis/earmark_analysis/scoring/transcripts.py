"""Makes transcripts comparable, and counts their errors. Needs no tables."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

NORMALIZATION = (
    "Before scoring, transcripts and true texts were put in Unicode's NFKC form and case-folded. "
    "Apostrophes and invisible characters were removed, and other punctuation counted as a space. "
    "Each Chinese character or Japanese kana counted as a word."
)
_APOSTROPHES = dict.fromkeys(map(ord, "'’‘ʼ`´"))
_UNSPACED = "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff"
_WORD = re.compile(f"[{_UNSPACED}]|[^ {_UNSPACED}]+")
_NEEDLESS_SPACE = re.compile(f" (?=[{_UNSPACED}])|(?<=[{_UNSPACED}]) ")


def read_spellings(table: Any) -> Any:
    """Spellings with their accepted variants, which may be typed as "color=colour|colr, two=2"."""
    if isinstance(table, str):
        entries = [entry.partition("=") for entry in table.split(",") if entry.strip()]
        if not all(sign for _, sign, _ in entries):
            raise ValueError("write it like color=colour|colr, two=2")
        table = {word.strip(): variants for word, _, variants in entries}
    if not isinstance(table, dict):
        return table
    return {word: v.split("|") if isinstance(v, str) else v for word, v in table.items()}


def _plain_words(text: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    kept = (
        " " if kind[0] in "PZ" or kind == "Cc" else "" if kind == "Cf" else letter
        for letter in folded.translate(_APOSTROPHES)
        for kind in [unicodedata.category(letter)]
    )
    return tuple(_WORD.findall("".join(kept)))


class Normalizer:
    """
    >>> Normalizer({"all right": ["alright"]}).words("Alright, it’s WELL-known!")
    ['all', 'right', 'its', 'well', 'known']
    """

    def __init__(self, spellings: Mapping[str, Sequence[str]]) -> None:
        self._standard: dict[tuple[str, ...], tuple[str, ...]] = {}
        for spelling, variants in spellings.items():
            standard = _plain_words(str(spelling))
            for variant in map(str, (spelling, *variants)):
                if not (words := _plain_words(variant)):
                    raise ValueError(f"the spelling '{variant}' has no letters. Remove it")
                if self._standard.setdefault(words, standard) != standard:
                    raise ValueError(f"'{variant}' stands for two spellings. List it once")
        self._longest = max(map(len, self._standard), default=1)

    def words(self, text: str) -> list[str]:
        """The longest accepted spelling at each place is replaced by its standard one."""
        given, start = _plain_words(text), 0
        words: list[str] = []
        while start < len(given):
            phrases = (given[start : start + length] for length in range(self._longest, 0, -1))
            phrase = next(filter(self._standard.__contains__, phrases), given[start : start + 1])
            words += self._standard.get(phrase, phrase)
            start += len(phrase)
        return words

    def spellings_in(self, text: str) -> dict[str, str]:
        """The accepted spellings of the words of `text`, normalized, each with its standard one.

        >>> Normalizer({"two": ["2"], "color": ["colour"]}).spellings_in("2 cats")
        {'two': 'two', '2': 'two'}
        """
        words = set(self.words(text))
        return {
            " ".join(variant): " ".join(standard)
            for variant, standard in self._standard.items()
            if words.issuperset(standard)
        }


def characters(words: str) -> str:
    """Normalized words joined by spaces, less those spaces that their script does not write."""
    return _NEEDLESS_SPACE.sub("", words)


def word_error_rate(said: Sequence[str], heard: Sequence[str]) -> float:
    import jiwer

    return float(jiwer.wer(" ".join(said), " ".join(heard)))
