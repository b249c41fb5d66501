"""What a report says of a mixed model, and of a sample that is too small."""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.document.wording import count, joined
from earmark_analysis.paradigms.systems.voices import voices_methods
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import RESIDUAL

PLURALS = {
    "listener": "listeners",
    "sentence": "sentences",
    "speaker": "speakers",
    "stimulus": "stimuli",
}
FEW = 5


def cautions(model: MixedModel) -> Iterator[str]:
    """Say where the sample is too small to tell."""
    if lacking := model.unreplicated:
        yield (
            f"There are too few {joined(PLURALS[role] for role in lacking)} to tell how certain "
            "the means are: each system had only one. No intervals or tests are given."
        )
    elif not model.has_uncertainty:
        yield "There are too few answers, or they vary too little, to test any difference."
    elif few := [
        count(term.levels, role, PLURALS[role])
        for role, term in model.sampled.items()
        if term.levels < FEW and not model.system.is_within(term)
    ]:
        yield _rough(few)


def few_sampled(answers: pd.DataFrame) -> Iterator[str]:
    """The same caution, for an analysis that has no one model."""
    levels = {role: answers[role].nunique() for role in ("listener", "sentence") if role in answers}
    if few := [count(n, role) for role, n in levels.items() if n < FEW]:
        yield _rough(few)


def _rough(few: list[str]) -> str:
    return (
        f"A test with only {joined(few)} shows little of how others would differ. "
        "Treat the intervals and tests as rough."
    )


def model_methods(model: MixedModel, comparisons: pd.DataFrame) -> Iterator[str]:
    if model.has_uncertainty:
        terms = filter(model.is_random, model.components.terms)
        effects = [term.name for term in terms if term.name != RESIDUAL] or ["listener"]
        yield (
            "Their 95% confidence intervals come from a linear mixed model with a fixed effect of "
            f"system and random effects of {joined(effects, len(effects))}. Variance components "
            "were estimated by the method of moments. Each mean and each difference was given its "
            "own variance, moderated by empirical Bayes, with Satterthwaite's degrees of freedom."
        )
    yield from voices_methods(model)
    if tests := int(comparisons["p"].count()):
        correction = f", with Holm's correction for {tests:,} comparisons" if tests > 1 else ""
        yield (
            "Systems were compared by two-sided t-tests on the model's adjusted means, at the 5% "
            f"level{correction}."
        )
