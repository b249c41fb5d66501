"""Divides a text into the words that listeners can mark. Needs no tables.

Stored answers are these words' numbers, so any change to the rules changes what they mean.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

#: Chinese and Japanese keyboards type the second, which is full-width. The third is the zero-width
#: space, with which Thai and Khmer texts often come.
BARS = "|\uff5c\u200b"
#: Chinese characters and kana, of which each can stand by itself.
_CHARACTER = (
    "[\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)
#: They make one syllable with the character before them.
_LEANING = "ぁぃぅぇぉゃゅょゎァィゥェォャュョヮー"
#: Thai, Lao, Tibetan, Burmese and Khmer, in which a letter is too little to mark.
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
_DIVIDED = re.compile(f"[{BARS}]|{_CHARACTER}[{_LEANING}]? +{_CHARACTER}")
#: Unicode counts these as punctuation, but they are spoken.
_SPOKEN = "&%‰#@§"
#: Over `_kind`s: a character, or letters with any punctuation inside them.
_WORD = re.compile(r"cm*|a(?:[am]|[.(]+a)*")
#: Over the `_kind`s between two words: where that which belongs to the second begins.
_CUT = re.compile(r"(?<=[ |])[(<]|(?<=[ |])[^ |]*$|[(<][^ |]*$|$")


class Word(NamedTuple):
    #: Punctuation that opens, such as a quotation mark.
    before: str
    text: str
    #: Any other punctuation, and any space.
    after: str


@lru_cache(maxsize=20_000)
def words_of(text: str) -> tuple[Word, ...]:
    """Spaces and bars divide words, and an underscore joins them. Punctuation is no word.

    >>> ["".join(word) for word in words_of("“Well, it's New_York,” she said.")]
    ['“Well, ', "it's ", 'New York,” ', 'she ', 'said.']
    >>> [[word.text for word in words_of(text)] for text in ("你好，世界", "你好，世界|真大")]
    [['你', '好', '世', '界'], ['你好', '世界', '真大']]
    """
    text = " ".join(text.split())
    alone = by_character(text)
    kinds = "".join(_kind(letter, alone) for letter in text)
    if not (spans := [found.span() for found in _WORD.finditer(kinds)]):
        return ()
    gaps = ((end, kinds[end:start]) for (_, end), (start, _) in pairwise(spans))
    cuts = [0, *(end + next(_CUT.finditer(gap)).start() for end, gap in gaps), len(text)]
    return tuple(
        Word(_opening(text[first:start]), text[start:end].replace("_", " "), _shown(text[end:last]))
        for (start, end), (first, last) in zip(spans, pairwise(cuts), strict=True)
    )


def by_character(text: str) -> bool:
    """Whether it has Chinese or Japanese, with neither bars nor spaces between the words."""
    return bool(re.search(_CHARACTER, text)) and not _DIVIDED.search(text)


def needs_bars(text: str) -> bool:
    """In these scripts a space ends a phrase, so only the writer can say where words end."""
    return bool(_UNSPACED.search(text)) and not any(bar in text for bar in BARS)


def runs_right_to_left(text: str) -> bool:
    """By most of its words, since an Arabic sentence may well begin with a Latin name."""
    ways = [set(map(unicodedata.bidirectional, word.text)) for word in words_of(text)]
    leftward = sum(not own.isdisjoint({"R", "AL"}) for own in ways)
    return leftward > 0 and leftward >= sum("L" in own for own in ways)


def read_numbers(marks: str) -> frozenset[int] | None:
    """None unless they are words' numbers joined by bars. A bare bar names no word.

    >>> read_numbers("2|5") == {2, 5}, read_numbers("|"), read_numbers("0"), read_numbers("cat")
    (True, frozenset(), None, None)
    """
    pieces = list(filter(None, map(str.strip, marks.split("|"))))
    if all(re.fullmatch("[1-9][0-9]{0,5}", piece) for piece in pieces):
        return frozenset(map(int, pieces))
    return None


def _kind(letter: str, alone: bool) -> str:
    """One of: a letter, c character, m mark, ( and < opening, . and ; other punctuation, |, space.

    `<` and `;` divide words by themselves.
    """
    category = unicodedata.category(letter)
    if letter in BARS or letter == " ":
        return " " if letter == " " else "|"
    if category[0] == "M" or category == "Cf" or (alone and letter in _LEANING):
        return "m"
    if category[0] != "P" or letter in _SPOKEN:
        return "c" if alone and re.match(_CHARACTER, letter) else "a"
    divides = letter in "—―…“”" or unicodedata.east_asian_width(letter) in ("W", "F")
    opens = category in ("Ps", "Pi") or letter in "¿¡"
    return ("<" if opens else ";") if divides else ("(" if opens else ".")


def _opening(gap: str) -> str:
    return _shown(gap).replace(" ", "\u00a0")


def _shown(gap: str) -> str:
    """Without bars, and with no line break before punctuation that stands apart."""
    plain = re.sub(" +", " ", re.sub(f"[{BARS}]", "", gap))
    return re.sub(" (?=.)", "\u00a0", plain)
