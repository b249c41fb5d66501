"""How far listeners agree on which words to mark."""

import numpy as np
import pandas as pd
from scipy import sparse

from earmark_analysis.statistics.agreement import landis_koch_band
from earmark_analysis.statistics.agreement_intervals import AgreementErrors
from earmark_analysis.statistics.ballots import Ballots
from earmark_analysis.statistics.crossed_errors import Sample
from earmark_analysis.statistics.fleiss_kappa import fleiss_kappa
from earmark_analysis.statistics.krippendorff_alpha import nominal_alpha

OVERALL = "overall"
FIGURES = [
    *("fleiss_kappa", "fleiss_low", "fleiss_high"),
    *("krippendorff_alpha", "alpha_low", "alpha_high"),
]


def agreement_table(words: pd.DataFrame, *, new_voices: bool, one_passage: bool) -> pd.DataFrame:
    """Over all clips, and then within each system.

    `words` has a row for each word of each answer: `system`, `listener`, `sentence`, `clip`,
    `number`, `marked`, and for `new_voices` the `speaker`. With `one_passage`, intervals hold for
    the words that were heard.
    """
    systems = list(words.groupby("system")) if words["system"].nunique() > 1 else []
    rows = pd.DataFrame(
        {"system": name, **_figures(own, new_voices, one_passage)}
        for name, own in [(OVERALL, words), *systems]
    )
    return rows.assign(fleiss_band=rows["fleiss_kappa"].map(landis_koch_band))


def _figures(words: pd.DataFrame, new_voices: bool, one_passage: bool) -> dict[str, float]:
    """Each word of each clip is one thing to judge. Its sentence is what was sampled."""
    word = words.groupby(["clip", "number"]).ngroup().to_numpy()
    marked = sparse.csr_array(words[["marked"]].to_numpy(float))
    ballots = Ballots.cast(word, pd.factorize(words["listener"])[0], marked)
    paired = {"words": int((ballots.voters > 1).sum())}
    kappa, alpha = fleiss_kappa(ballots).by_label, nominal_alpha(ballots).by_label
    if np.isnan(kappa).all():
        return paired | dict.fromkeys(FIGURES, np.nan)
    about = words.iloc[np.unique(word, return_index=True)[1][ballots.stimulus]]
    sentence, clip = (pd.factorize(about[role])[0] for role in ("sentence", "clip"))
    whole = np.zeros_like(clip)
    # As strata, the words of one passage add no error by differing from each other.
    units = (ballots.stimulus, ballots.stimulus) if one_passage else (sentence, whole)
    sample = Sample(ballots.listener, *units)
    if new_voices and about["speaker"].nunique() > 1:
        speaker = pd.factorize(about["speaker"])[0]
        sample = Sample(ballots.listener, speaker, whole, None if one_passage else sentence, clip)
    figures: list[float] = []
    for value, by_vote in ((kappa, False), (alpha, True)):
        errors = AgreementErrors(
            ballots, sample, np.ones((1, 1), bool), np.zeros(1, np.intp), by_vote=by_vote
        )
        # A system with one sentence cannot show how others would differ.
        known = one_passage or sentence.any()
        limits = np.concatenate(errors.interval(value)) if known else [np.nan] * 2
        figures += [value.item(), *limits]
    return paired | dict(zip(FIGURES, figures, strict=True))
