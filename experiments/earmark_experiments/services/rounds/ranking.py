"""Ranks a round's conditions by the report's own analysis, on that round's answers alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.ranked import RankedApart
from earmark_analysis.reports.analysis import load_part
from earmark_experiments.protocol.rounds.cascade import Cascade, Contest
from earmark_experiments.protocol.rounds.decisions import Decision, Standing
from earmark_experiments.protocol.rounds.rules import best_end
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.stored_part import StoredPart, read_part

#: Scores that agree to so many decimals are tied, whatever rounding did to the rest.
DECIMALS = 7


def decide(cascade: Cascade, dataset: Dataset, number: int) -> Decision:
    """Who goes on from round `number`. `dataset` holds the decisions before it."""
    records = [record for record in dataset.records if record.round == number]
    part = read_part(replace(dataset, records=records), cascade.part.name)
    answers = part.frame().query("analyzed == 'true'")
    listeners = answers["listener"].unique().tolist()
    answers = answers[~answers["listener"].isin(part.excluded)]
    measure = ""
    standings: list[Standing] = []
    for contest in cascade.contests:
        left = dataset.decisions[number - 2].survivors(contest.name) if number > 1 else None
        contest = replace(contest, contenders=left or contest.contenders)
        measure, scores = _scores(part, answers[answers["group"].isin(contest.groups)], contest)
        standings += _standings(cascade, contest, scores, number)
    return Decision(number, measure, listeners, standings)


def _scores(
    part: StoredPart, answers: pd.DataFrame, contest: Contest
) -> tuple[str, dict[str, float]]:
    """The first of the analysis's measures that scores as many of the contenders as any does."""
    found = dict(_measures(part, answers)) if len(answers) else {}
    scored = {measure: len(found[measure].keys() & contest.contenders) for measure in found}
    if not any(scored.values()):
        raise InputError("The round's answers give its conditions no scores. Add listeners.")
    measure = max(scored, key=scored.__getitem__)
    return measure, found[measure]


def _measures(part: StoredPart, answers: pd.DataFrame) -> Iterator[tuple[str, dict[str, float]]]:
    # These may name what only another round or group has, and do not bear on a score.
    options = {k: v for k, v in part.options.items() if k not in ("join", "exclude")}
    analysis = load_part(answers, part.paradigm, part.name, options).whole
    table = analysis.tables().get("scores", lambda: None)()
    measures = analysis.standings() if isinstance(analysis, RankedApart) else analysis.measures()
    for measure, rows in measures.items():
        scores = rows.set_index("name")["estimate"]
        if table is not None and "adjusted_mean" in table:
            # With short lists, a condition must not gain by having met lenient listeners.
            scores = table.set_index("system")["adjusted_mean"]
        yield measure, {str(name): float(score) for name, score in scores.dropna().items()}


def _standings(
    cascade: Cascade, contest: Contest, scores: dict[str, float], number: int
) -> Iterator[Standing]:
    keep, end = cascade.rounds.keep[number - 1], best_end(cascade.protocol, cascade.part)
    sign = 1 if end == "lowest" else -1
    keys = {
        name: round(sign * scores[name], DECIMALS) if name in scores else float("inf")
        for name in contest.contenders
    }
    # Ties go by lot, since an order of names would favor the same conditions every time.
    lot = Random(f"{cascade.protocol.seed} {contest.name} round {number}")
    order: Sequence[str] = sorted(lot.sample(sorted(keys), len(keys)), key=keys.__getitem__)
    tied = keys[order[keep]] if keys[order[keep]] == keys[order[keep - 1]] else None
    for rank, name in enumerate(order, start=1):
        why = f"{'among' if rank <= keep else 'not among'} the {keep} {end}"
        if keys[name] == tied:
            why = f"tied for the last place, and {'won' if rank <= keep else 'lost'} the lot"
        elif name not in scores:
            why = "has no score"
        yield Standing(contest.name, name, rank, scores.get(name), rank <= keep, why)
    for name in contest.anchors:
        yield Standing(contest.name, name, None, scores.get(name), True, "anchor")
