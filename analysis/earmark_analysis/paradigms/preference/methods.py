"""The methods sentences of preferences."""

from collections.abc import Iterator

from earmark_analysis.document.wording import number
from earmark_analysis.paradigms.preference.tables import PreferenceTables


def methods(preference: PreferenceTables) -> Iterator[str]:
    if (pairs := preference.comparisons) is None:
        return
    effects = preference.voices.effects(preference.trials.played["pair"])
    model = f"a linear mixed model with random effects of {effects}"
    yield "Answers were recoded by system, whichever clip was played first."
    if pairs["ties"].any():
        yield "A tie counted as half a win for each system."
    yield from _side(preference)
    yield f"Win rates have 95% Wilson intervals, at the effective sample size given by {model}."
    yield from preference.voices.methods()
    if preference.graded:
        reach = f"{preference.trials.reach:g}"
        yield f"Grades were taken to run from −{reach} to {reach}, as do their intervals."
    if tests := int(pairs["p"].count()):
        test = "binomial tests at that sample size"
        if preference.graded:
            test = "t-tests of their mean grade in that model"
        correction = f", with Holm's correction for {tests:,} comparisons" * (tests > 1)
        yield f"Pairs were compared by two-sided {test}, at the 5% level{correction}."
    yield "Bradley-Terry worths were fitted by maximum likelihood" + (
        ", after adding half a win and half a loss per system, since some never lost to the rest."
        if preference.fit.smoothed
        else "."
    )
    yield f"Their 95% intervals are from a cluster-robust variance, by {effects}."
    if preference.worth_ratios is not None:
        yield "Ratios of worths were tested with that variance, and corrected by Holm's method."
    yield from preference.standing_methods()


def _side(preference: PreferenceTables) -> Iterator[str]:
    trials = preference.trials
    if trials.shuffled:
        yield "The playing order was taken to have been shuffled, so no side bias was modeled."
        return
    if trials.confounded:
        yield "Each pair was played in one order only, so no pair was tested."
        return
    if not trials.pairs["order"].any():
        yield "Each pair was played in both orders equally, so a leaning to one side cancels."
        return
    bias = trials.grade_bias if trials.graded else trials.choice_bias
    source = "the pairs that were played in both orders"
    if bias.from_scale:
        source = "how the pairs' results add up, taking the systems to lie on one scale"
    opening = (
        f"Pairs were not played in both orders equally, so a side bias was estimated from {source}."
    )
    if not bias.value:
        yield (
            f"{opening} It was not significant, so no figure was corrected. Intervals and tests "
            "allow for it."
        )
        return
    size = f"{number(abs(bias.value))} {'points' if trials.graded else 'in log odds'}"
    side = "first" if bias.value > 0 else "second"
    yield (
        f"{opening} It was {size} toward the {side} clip. Figures are corrected to equal orders, "
        "and intervals and tests allow for the doubt about that correction."
    )
