"""Columns of a wide table that fit its pattern by chance, such as an age or a mean."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.numbers import numbers_in
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.answers.stray_rows import TOTALS, looks_computed
from earmark_analysis.errors import Ambiguous, Cure, listing
from earmark_analysis.tables.patterns import Fields

_NO_ANSWERS = re.compile(
    r"(?i)age|gender|sex|id|no\.|nr\.?|#|n|index|column \d+|unnamed.*|(95 ?% )?ci|se|sem|notes?"
    r"|comments?|remarks?|gold|truth|majority|consensus|duration|rt|time|timestamp|date|overall"
)
#: The tops of short scales, and of sliders.
_TOPS = (10, 100)
_ROWS_LOOKED_AT = 500


def refuse_odd_columns(sheet: Sheet, fitting: Mapping[str, Fields], keep: Sequence[str]) -> None:
    causes: dict[str, str] = {}
    for header, cause in (*_by_values(sheet.cells, list(fitting)), *_by_names(fitting)):
        if not matching([header], keep):
            causes.setdefault(header, cause)
    if causes:
        header, cause = next(iter(causes.items()))
        more = f" Also in doubt: {listing([*causes][1:])}." * (len(causes) > 1)
        raise Ambiguous(
            f"{sheet.origin.name}: the header '{header}' fits the pattern, but {cause}.{more}",
            [
                Cure("If it holds no answers", "ignore", (",".join(causes),)),
                Cure("If it holds answers", "keep", (",".join(causes),)),
            ],
        )


def _by_names(fitting: Mapping[str, Fields]) -> Iterator[tuple[str, str]]:
    uses = Counter(item for fields in fitting.values() for item in fields.items())
    lone = [name for name, own in fitting.items() if all(uses[item] == 1 for item in own.items())]
    for header in lone if len(lone) <= len(fitting) / 2 else ():
        yield header, "it has nothing in common with the other headers"
    for header, fields in fitting.items():
        words = [header, *fields.values(), header.rpartition("_")[2]]
        # One letter, or Max, names a listener or a clip as often as it does a figure.
        words = [word for word in words if word == header == "n" or len(word) > 1 or word == "#"]
        if any(_NO_ANSWERS.fullmatch(w) or (TOTALS.fullmatch(w) and w != "Max") for w in words):
            yield header, "its name suggests something other than answers"
    if len(next(iter(fitting.values()))) > 1:
        yield from _islands(fitting)


def _islands(fitting: Mapping[str, Fields]) -> Iterator[tuple[str, str]]:
    """Such as english_level and english_years, beside systems that all have the same sentences."""
    first, second = list(next(iter(fitting.values())))[:2]
    partners: dict[str, set[str]] = {}
    for fields in fitting.values():
        partners.setdefault(fields[second], set()).add(fields[first])
    crossed = {name for names in partners.values() if len(names) > 1 for name in names}
    apart = [header for header, fields in fitting.items() if fields[first] not in crossed]
    for header in apart if len(apart) < len(fitting) / 2 else ():
        yield header, "it has nothing in common with the other headers"


def _by_values(cells: pd.DataFrame, headers: list[str]) -> Iterator[tuple[str, str]]:
    """At least half of the columns must be of the other kind."""
    top = cells[headers].iloc[:_ROWS_LOOKED_AT].to_numpy(object)
    codes, texts = pd.factorize(top.ravel())
    numbers = numbers_in(texts.tolist())[codes].reshape(top.shape).T
    columns = {h: own[~np.isnan(own)] for h, own in zip(headers, numbers, strict=True)}
    columns = {header: own for header, own in columns.items() if own.size}
    half = len(columns) / 2
    for most in _TOPS:
        if sum(abs(own).max() <= most for own in columns.values()) > half:
            beyond = (h for h, own in columns.items() if np.median(abs(own)) > 1.5 * most)
            yield from ((h, "its numbers are far larger than the others") for h in beyond)
            break
    if sum((own % 0.5 == 0).all() for own in columns.values()) >= half:
        computed = (header for header, own in columns.items() if looks_computed(own))
        yield from ((h, "it holds fractions, and the others whole numbers") for h in computed)
