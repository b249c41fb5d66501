"""The findings of classification and tagging, in words."""

from collections.abc import Iterator
from dataclasses import replace

from earmark_analysis.document.wording import count, joined, number
from earmark_analysis.paradigms.labels.tables import LabelTables


def findings(results: LabelTables) -> Iterator[str]:
    chosen, sampling = results.chosen_overall, results.sampling
    if chosen.empty:
        yield "Nobody chose any tag."
        return
    shown = (
        f"“{row['label']}”, in {row['percent']:.0f}% of answers"
        + sampling.interval(row["ci_low"], row["ci_high"], 0, whom=False)
        for row in chosen.nlargest(3, "percent").to_dict("records")
    )
    yield f"Listeners most often chose {', then '.join(shown)}{sampling.whom}."
    yield from _accuracy(results)
    if results.annotation.ballots.voters.max() == 1:
        yield (
            "No clip was heard by two listeners, so agreement cannot be measured, and each clip’s "
            "label is one listener’s unchecked answer."
        )
    else:
        yield from _agreement(results)
        yield from _trust(results)
        yield from _trusted_errors(results)
    if names := results.options.set_aside:
        clips = results.consensus
        aside = int(clips["set_aside"].sum()) if "set_aside" in clips else 0
        yield f"The follow-up answer {quoted(names)} sets {count(aside, 'clip')} aside."


def _accuracy(results: LabelTables) -> Iterator[str]:
    if results.scoring is None or results.accuracy is None:
        return
    sampling = results.sampling
    single, majority, consensus = (
        (
            number(row["percent_correct"], 1),
            sampling.interval(row["ci_low"], row["ci_high"], 1, whom=False),
        )
        for row in results.accuracy.to_dict("records")
    )
    what = "the true label" if results.annotation.exclusive else "exactly the true tags"
    yield f"Listeners chose {what} in {single[0]}% of answers{single[1]}{sampling.whom}."
    if sampling.voices_vary and not sampling.random and single[1]:
        new = replace(results.scoring, sampling=replace(sampling, option="random")).of_answers()
        both = results.accuracy.iloc[0], new.iloc[0]
        low = number(min(row["ci_low"] for row in both), 1)
        high = number(max(row["ci_high"] for row in both), 1)
        yield f"For new voices, that interval would be {low} to {high}."
    if results.annotation.ballots.voters.max() > 1:
        yield (
            f"The majority is right on {majority[0]}% of clips{majority[1]}, and the consensus on "
            f"{consensus[0]}%{consensus[1]}{sampling.whom}."
        )


def _agreement(results: LabelTables) -> Iterator[str]:
    table = results.agreement.dropna(subset="fleiss_kappa")
    overall = table[table["kind"] == "overall"]
    if overall.empty:
        yield "Listeners always gave the same answer, so agreement cannot be measured."
        return
    row = overall.iloc[0]
    mean = "" if results.annotation.exclusive else ", averaged over the tags"
    kappa, alpha = (
        number(row[name])
        + results.sampling.interval(row[f"{end}_low"], row[f"{end}_high"], whom=False)
        for name, end in (("fleiss_kappa", "fleiss"), ("krippendorff_alpha", "alpha"))
    )
    yield (
        f"Agreement between listeners was {row['fleiss_band']}{mean}: Fleiss’ kappa was {kappa} "
        f"and Krippendorff’s alpha {alpha}{results.sampling.whom}."
    )
    labels = table[table["kind"] == "label"].sort_values("fleiss_kappa", kind="stable")
    worst, best = labels.iloc[0], labels.iloc[-1]
    if (low := number(worst["fleiss_kappa"])) != (high := number(best["fleiss_kappa"])):
        yield f"Kappa ranged from {low} for “{worst['label']}” to {high} for “{best['label']}”."
    means = results.agreement[results.agreement["kind"] == "mean"].tail(1)
    for _, row in means.dropna(subset="fleiss_kappa").iterrows():
        yield (
            f"Without {joined(results.options.leave_out)}, the mean kappa is "
            f"{number(row['fleiss_kappa'])}"
            f"{results.sampling.interval(row['fleiss_low'], row['fleiss_high'])}."
        )


def _trust(results: LabelTables) -> Iterator[str]:
    clips = results.consensus
    yield (
        f"Of {count(len(clips), 'clip')}, the consensus is untrustworthy for "
        f"{(~clips['trusted']).sum():,} and the majority vote for "
        f"{(~clips['majority_trusted']).sum():,}."
    )
    # One listener is always unanimous.
    shares = clips["majority_share"][clips["majority_trusted"] & (clips["listeners"] > 1)]
    if len(shares):
        yield f"A trusted majority held {shares.mean():.0%} of a clip’s listeners on average."


def _trusted_errors(results: LabelTables) -> Iterator[str]:
    clips = results.consensus
    if results.options.smoothing and clips["trusted"].any():
        doubt = 100 * (1 - clips["probability"][clips["trusted"]].mean())
        yield (
            f"Many more listeners would be expected to change the label of {number(doubt, 1)}% of "
            "the trusted clips."
        )
    if results.trusted_errors is not None:
        (row,) = results.trusted_errors.to_dict("records")
        yield (
            f"Against the truth, the consensus is wrong on {row['wrong']:,} of "
            f"{count(row['n'], 'trusted clip')}, or {number(row['percent_wrong'], 1)}%"
            f"{results.sampling.interval(row['ci_low'], row['ci_high'], 1)}."
        )
        if results.options.smoothing and row["ci_low"] > row["percent_expected"]:
            yield (
                "That is more than further listeners would correct, so some clips mislead most "
                "listeners, or their truth is wrong."
            )


def quoted(names: tuple[str, ...]) -> str:
    return " or ".join(f"“{name}”" for name in names)
