"""The noise in a difference at any number of listeners and sentences, and the power that follows.

Each source of noise is known at one size, and shrinks as the test has more of its cells: tastes
shrink with listeners alone, what a system makes of a sentence with sentences alone.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import scipy

LISTENER, SENTENCE = "listener", "sentence"
#: The range given for a pilot's own uncertainty holds the truth about this often.
COVERAGE = 0.8
#: No variance is taken as smaller than this many of its own standard errors.
LEAST_ERRORS = 1 / 3


class Size(NamedTuple):
    listeners: int
    sentences: int


@dataclass(frozen=True)
class Source:
    #: What it adds to a difference's squared standard error, at the forecast's base size.
    variance: float
    #: How many independent draws of it one system gets, at that size.
    cells: float
    #: The sampled things that it varies with: listener, sentence or speaker.
    roles: frozenset[str]


@dataclass(frozen=True)
class Stratum:
    """A role whose variance the analysis estimates, on `times * (levels - lost)` degrees."""

    role: str
    levels: float
    lost: float = 1
    times: float = 1


@dataclass(frozen=True)
class Test:
    #: Completes "a difference of 0.3 ...".
    subject: str
    #: Completes "Power is that of ...".
    name: str
    #: The t needed, given the true difference, its standard error and the degrees of freedom.
    critical: Callable[[float, float, float], float]
    #: Whether it takes no more degrees of freedom than the listeners alone have.
    bound_by_listeners: bool = False
    #: What the difference is counted in, if the test is of a pair.
    unit: str = ""
    #: By how much more than usual the t must exceed its threshold, given the true difference.
    widening: Callable[[float], float] = lambda difference: 1


@dataclass(frozen=True)
class Forecast:
    base: Size
    #: At the base size: for one system, and from one listener.
    answers_a_system: float
    answers_a_listener: float
    sources: Sequence[Source]
    strata: Sequence[Stratum]
    test: Test
    #: What the figures take for granted.
    notes: Sequence[str] = ()
    #: What `Size.sentences` counts.
    unit: str = "sentences"

    def error_and_df(self, size: Size) -> tuple[float, float]:
        """Those of the test."""
        df = min(self.df(size), size.listeners - 1 if self.test.bound_by_listeners else math.inf)
        return sum(self._variances(size)) ** 0.5, df

    def power(self, difference: float, size: Size, inflation: float = 1) -> float:
        error, df = self.error_and_df(size)
        error *= inflation**0.5
        critical = self.test.critical(difference, error, df)
        return float(scipy.stats.nct.sf(critical, df, min(difference / error, 1000)))

    def power_range(self, difference: float, size: Size) -> tuple[float, float]:
        """Allowing for a pilot of the base size having measured the variances only roughly."""
        doubt = sum(
            (self._within(one.role, self.base) / self._growth({one.role}, size)) ** 2
            / self._freedom(one, self.base)
            for one in self.strata
        )
        df = max(sum(self._variances(size)) ** 2 / doubt, 1)
        low, high = (
            self.power(difference, size, df / x) for x in scipy.stats.chi2.interval(COVERAGE, df)
        )
        power = self.power(difference, size)
        return min(low, power), max(high, power)

    def with_floors(self) -> "Forecast":
        """A small pilot often finds no variance by chance, and then any size would seem enough."""
        sources = list(self.sources)
        for stratum in (one for one in self.strata if one.role in (LISTENER, SENTENCE)):
            role, other = stratum.role, LISTENER if stratum.role == SENTENCE else SENTENCE
            own = sum(s.variance for s in self.sources if role in s.roles and other not in s.roles)
            error = self._within(role, self.base) * (2 / self._freedom(stratum, self.base)) ** 0.5
            if (lacking := LEAST_ERRORS * error - own) > 0:
                sources.append(Source(lacking, 1, frozenset({role})))
        return replace(self, sources=sources)

    def df(self, size: Size) -> float:
        """Satterthwaite's approximation."""
        doubt = sum(self._within(s.role, size) ** 2 / self._freedom(s, size) for s in self.strata)
        return max(sum(self._variances(size)) ** 2 / doubt, 1)

    def answers(self, size: Size) -> float:
        """From one listener, whose list grows with the sentences."""
        return self.answers_a_listener * self._growth({SENTENCE}, size)

    def _growth(self, roles: set[str] | frozenset[str], size: Size) -> float:
        listeners = size.listeners / self.base.listeners if LISTENER in roles else 1
        return listeners * (size.sentences / self.base.sentences if SENTENCE in roles else 1)

    def _variances(self, size: Size) -> list[float]:
        # A system cannot meet more listeners, or more sentences, than it has answers.
        answers = self.answers_a_system * self._growth({LISTENER, SENTENCE}, size)
        return [
            source.variance
            * min(source.cells, self.answers_a_system)
            / min(source.cells * self._growth(source.roles, size), answers)
            for source in self.sources
        ]

    def _within(self, role: str, size: Size) -> float:
        parts = zip(self.sources, self._variances(size), strict=True)
        return sum(variance for source, variance in parts if role in source.roles)

    def _freedom(self, stratum: Stratum, size: Size) -> float:
        levels = stratum.levels * self._growth({stratum.role}, size)
        return max(stratum.times * (levels - stratum.lost), 1)
