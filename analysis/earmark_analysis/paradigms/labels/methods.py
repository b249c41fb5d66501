"""The methods of classification and tagging, in words."""

from collections.abc import Iterator

from earmark_analysis.document.wording import count, joined
from earmark_analysis.paradigms.labels.findings import quoted
from earmark_analysis.paradigms.labels.tables import LabelTables


def methods(results: LabelTables) -> Iterator[str]:
    annotation, options = results.annotation, results.options
    voters = annotation.ballots.voters
    yield from intervals(results)
    if voters.max() == 1:
        yield "Each clip had one listener, so agreement was not measured."
        return
    span = f"{voters.min()} to " * int(voters.min() < voters.max())
    yield f"Each clip had {span}{voters.max()} listeners."
    if annotation.ballots.repeats.max() > 1:
        exception = "" if options.smoothing else ", except in the consensus, where each counted"
        yield f"A listener’s repeated answers to a clip shared one vote{exception}."
    if not annotation.exclusive:
        yield "Each tag was analyzed as a yes-or-no question, and overall figures are their means."
    yield (
        "A majority vote was taken as untrustworthy if it was tied or had under 50% of the clip’s "
        "listeners."
    )
    estimate = (
        "with each listener’s confusion matrix smoothed by an empirical-Bayes prior"
        if options.smoothing
        else "by maximum likelihood without smoothing"
    )
    length = f" in {count(options.iterations, 'iteration')}" if options.iterations else ""
    yield (
        f"The consensus was estimated with the EM algorithm of Dawid and Skene (1979){length}, "
        f"{estimate}."
    )
    if options.smoothing:
        yield (
            "Its probability is the chance that a large panel would most often give the same "
            "label, under a model in which each clip has its own Dirichlet distribution of votes. "
            f"It was taken as untrustworthy below {options.min_probability:g}."
        )
    else:
        yield (
            "It was taken as untrustworthy below a posterior probability of "
            f"{options.min_probability:g}."
        )
    yield (
        "Agreement was measured, on clips with at least two listeners, by Fleiss’ kappa, "
        "Krippendorff’s alpha (nominal) and each listener’s Cohen’s kappa against the consensus, "
        "and described in the terms of Landis and Koch (1977)."
    )
    if results.follow_up:
        yield "Each follow-up answer was analyzed as a tag, absent when the question was not asked."
    if options.set_aside:
        yield f"Clips whose follow-up consensus was {quoted(options.set_aside)} were set aside."


def intervals(results: LabelTables) -> Iterator[str]:
    sampling = results.sampling
    if len(results.annotation.listeners.names) == 1:
        return
    sources = ["listeners", "clips", *["speakers"] * sampling.random]
    sources += ["sentences"] * (sampling.sentence is not None)
    yield (
        f"The 95% intervals allow for the sampling of {joined(sources)}. They are Wilson’s, from "
        "multiway cluster-robust standard errors (Cameron, Gelbach and Miller, 2011) with "
        "Satterthwaite’s degrees of freedom."
    )
    if sampling.voices and not sampling.random:
        yield "Speakers were taken as fixed, so the intervals hold for the voices tested."
    if sampling.planned is not None and "step" not in sampling.clips:
        yield "The true labels came in equal numbers, which were taken as fixed by the design."
