"""Takes a fitted mixed model's noise apart, into sources that shrink each at its own rate."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import Term, crossed
from earmark_analysis.statistics.power.forecast import (
    LISTENER,
    SENTENCE,
    Forecast,
    Size,
    Source,
    Stratum,
    Test,
)
from earmark_analysis.statistics.power.typical import RESIDUAL, USUAL_VARIANCES

Roles = dict[str, Term]


def require_variation(model: MixedModel, least_systems: int) -> None:
    if len(model.names) < least_systems or not model.has_uncertainty:
        raise InputError(
            "it cannot show how answers vary. That takes two systems, each with two listeners and "
            "two sentences, and answers that differ. Leave the pilot out to use typical variances."
        )


def mixed_forecast(
    model: MixedModel,
    loadings: list[float],
    variance: float,
    df: FloatArray,
    answers: pd.DataFrame,
    test: Test,
) -> Forecast:
    """`variance` is the usual squared standard error of what is tested, and `df` its degrees.

    `loadings` say what a unit of each random effect adds to it. `answers` are the whole pilot's.
    """
    roles = {SENTENCE if role == "stimulus" else role: term for role, term in model.sampled.items()}
    systems = model.system.levels
    base = Size(roles[LISTENER].levels, _sentences(model, roles))
    shares = np.array(loadings) * model.components.variances
    sources = list(_sources(model, roles, variance * shares / shares.sum()))
    sources, notes = _untangled(model, roles, sources)
    if SENTENCE not in roles:
        notes.append(
            "The pilot names no sentences, so each answer counts as a new one, and no allowance "
            "is made for systems doing better on some. Add a `sentence` column."
        )
    strata = [
        Stratum(role, term.levels, lost=systems)
        if term.is_within(model.system)
        else Stratum(role, term.levels, times=systems - 1)
        for role, term in roles.items()
        if not model.system.is_within(term)
    ]
    if any(stratum.role == "speaker" for stratum in strata):
        notes.append(f"The number of speakers stays at the pilot's {roles['speaker'].levels}.")
    elif (voices := model.roles.get("speaker")) and voices.levels > 1:
        notes.append(f"Power is that of tests that hold for the pilot's {voices.levels} voices.")
    a_system = len(model.response) / systems
    a_listener = len(answers) / answers["listener"].nunique()
    forecast = Forecast(base, a_system, a_listener, sources, strata, test, notes)
    # Where systems differ in spread, the analysis lets each rest more on its own few degrees.
    share = min(1, float(np.median(df)) / forecast.df(base))
    return replace(forecast, strata=[replace(one, times=one.times * share) for one in strata])


def _sentences(model: MixedModel, roles: Roles) -> int:
    if (sentence := roles.get(SENTENCE)) is None:
        return round(float(crossed(roles[LISTENER], model.system).sizes.mean()))
    return round(sentence.levels / (model.system.levels if sentence.is_within(model.system) else 1))


def _sources(model: MixedModel, roles: Roles, variances: FloatArray) -> Iterator[Source]:
    for term, variance in zip(model.components.terms, variances, strict=True):
        inside = {role for role, sampled in roles.items() if term.is_within(sampled)}
        if term.name == RESIDUAL:
            inside.add(SENTENCE)
        cells = crossed(term, model.system).levels / model.system.levels
        yield Source(float(variance), cells, frozenset(inside))


def _untangled(
    model: MixedModel, roles: Roles, sources: list[Source]
) -> tuple[list[Source], list[str]]:
    """With one answer to a cell, its own effect hides in the residual, yet will not shrink so."""
    residual, *others = sources
    usual, notes = USUAL_VARIANCES, []
    for role, cure in ((LISTENER, "sentences"), (SENTENCE, "listeners")):
        if role in roles and crossed(roles[role], model.system).levels == len(model.response):
            hidden = residual.variance * usual[role] / (usual[role] + usual[RESIDUAL])
            residual = replace(residual, variance=residual.variance - hidden)
            own = roles[role].is_within(model.system)
            cells = residual.cells if own else roles[role].levels
            others.append(Source(hidden, cells, frozenset({role})))
            notes.append(
                f"The pilot has one answer for each {role} and system, so it cannot show how much "
                f"more {cure} would help. A typical share of its noise is taken to stay."
            )
    return [residual, *others], notes
