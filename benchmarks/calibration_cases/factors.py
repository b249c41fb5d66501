"""Systems × an attribute, where the differences between systems never depend on the attribute."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.simulated_pairs import PairStudy
from benchmarks.simulated_ratings import (
    RESIDUAL_VARIANCE,
    VARIANCES,
    complete,
    drawn,
    effects,
    latin_square,
    ragged,
    within_speakers,
)
from earmark_analysis import analyze

ROLES = ("listener", "sentence", "speaker")
#: Each listener, sentence and speaker also responds to the attribute in a way of their own.
WITH_KIND = {
    **VARIANCES,
    **{(role, "kind"): 0.05 for role in ROLES},
    **{(role, "system", "kind"): 0.03 for role in ROLES},
}


def kinds(trials, of, among=2):
    return trials.assign(kind=trials[of] % among)


def every_kind(trials, among=2):
    return trials.merge(pd.DataFrame({"kind": range(among)}), how="cross")


def some_of(trials, share=0.7):
    """Ragged, and one system never has the last kind."""
    kept = np.random.default_rng(0).random(len(trials)) < share
    return trials[kept & ((trials.system > 0) | (trials.kind < trials.kind.max()))]


@dataclass(frozen=True)
class Design:
    trials: pd.DataFrame
    #: What all departures are multiplied by, for each kind and for each system.
    of_kinds: tuple = (1,)
    of_systems: tuple = (1,)
    #: What the last kind adds to every system.
    shift: float = 0

    def opinions(self, random):
        """Each trial's mean, its departure from that, and the variance of that departure."""
        trials = self.trials.reset_index(drop=True)
        size = np.take(self.of_kinds, trials.kind, mode="clip")
        size = size * np.take(self.of_systems, trials.system, mode="clip")
        noise = random.normal(0, RESIDUAL_VARIANCE**0.5, len(trials))
        variance = RESIDUAL_VARIANCE + sum(effects(trials, WITH_KIND).values())
        mean = 0.25 * trials.system + self.shift * (trials.kind == trials.kind.max())
        departure = size * (noise + drawn(trials, random, WITH_KIND))
        return trials.assign(mean=mean), departure, size**2 * variance


def checks(tables, truth=None, covers=COVERS, main=True):
    found = {("interaction", FALSE_ALARM): tables["interactions"]["p"].item() < 0.05}
    if main:
        found["main effect", FALSE_ALARM] = tables["main_effects"]["p"].item() < 0.05
    if truth is not None:
        cells = tables["cells"]
        true = truth.loc[list(zip(cells["value"], cells["system"], strict=True))].to_numpy()
        found["cells", covers] = covered(true, cells)
    return found


def by_cell(trials, values):
    return pd.Series(values).groupby([trials.kind.astype(str), trials.system.astype(str)]).mean()


def ratings(design, random):
    trials, departure, _ = design.opinions(random)
    answers = trials.assign(answer=50 + trials["mean"] + departure)
    tables = analyze(answers, "rating", by="kind", scale=(0, 100)).tables
    pairs = tables["comparisons_by_attribute"]
    gaps = 0.25 * (pairs["first"].astype(int) - pairs["second"].astype(int))
    found = checks(tables, by_cell(trials, 50 + trials["mean"]), main=not design.shift)
    return found | {("differences within a value", COVERS): covered(gaps, pairs)}


def right_or_wrong(paradigm, design, random):
    trials, departure, variance = design.opinions(random)
    right, chance = (
        trials["mean"] + 0.4 + departure > 0,
        ndtr((trials["mean"] + 0.4) / variance**0.5),
    )
    if paradigm == "abx":
        answers = trials.assign(answer=np.where(right, "correct", "incorrect"))
        answers = answers.rename(columns={"system": "condition"})
    else:
        clip = trials.groupby(["system", "sentence"]).ngroup()
        answers = trials.assign(stimulus=clip, truth="a", answer=np.where(right, "a", "b"))
    tables = analyze(answers, paradigm, by="kind").tables
    return checks(tables, by_cell(trials, 100 * chance), COVERS_AT_LEAST)


def transcripts(design, random):
    """Sentences have from four to eleven words, and each is missed or not."""
    trials, departure, variance = design.opinions(random)
    words = 4 + trials.sentence // 2 % 8
    missed = random.binomial(words, ndtr(trials["mean"] - 1.5 + departure))
    said = [" ".join("abcdefghijk"[:length]) for length in words]
    heard = [text[2 * lost :] for text, lost in zip(said, missed, strict=True)]
    tables = analyze(trials.assign(truth=said, answer=heard), "transcription", by="kind").tables
    return checks(tables, by_cell(trials, ndtr((trials["mean"] - 1.5) / (1 + variance) ** 0.5)))


def preferences(design, random, graded=False):
    """Each system meets a baseline. Listeners lean to the first clip, which is mostly the system
    in one kind and mostly the baseline in the other.
    """
    trials, departure, _ = design.opinions(random)
    leads = random.random(len(trials)) < np.where(trials.kind == 0, 0.7, 0.3)
    second = np.where(leads, -1, 1) * (trials["mean"] + departure) - 0.3
    name = trials.system.astype(str)
    answers = trials.drop(columns="system").assign(
        first=name.where(leads, "baseline"),
        second=name.where(~leads, "baseline"),
        answer=second.round() if graded else np.where(second > 0, "second", "first"),
    )
    return checks(analyze(answers, "preference", by="kind").tables, main=False)


def pairs_of_voices(study, between, random):
    answers, _ = study.simulate(random)
    if between:
        answers["group"] = pd.factorize(answers["listener"])[0] % 3 == 0
    else:
        answers["noise"] = random.integers(3, size=len(answers))
    tables = analyze(answers, "same-different", by="group" if between else "noise").tables
    return checks(tables)


def case(name, design, quick=0):
    return Case(name, partial(ratings, design), quick)


SQUARE = latin_square(20, 4, 16)
LISTENERS = SQUARE.assign(kind=SQUARE.listener // 10)
SENTENCES = SQUARE.assign(kind=SQUARE.sentence // 8)
FEW = latin_square(36, 4, 16).assign(kind=lambda trials: (trials.listener >= 28).astype(int))
RARE = complete(12, 3, 24).assign(kind=lambda trials: (trials.sentence >= 19).astype(int))
VOICES = kinds(within_speakers(20, 4, 32, 8), "speaker")

CASES = [
    case("between listeners", Design(LISTENERS)),
    case("between sentences", Design(SENTENCES, shift=1)),
    case("between eight speakers", Design(VOICES)),
    case("within all", Design(every_kind(complete(10, 3, 6), 3))),
    case("ragged, between listeners", Design(kinds(ragged(42), "listener", 3))),
    case("ragged, with an empty cell", Design(some_of(every_kind(complete(12, 3, 8), 3)))),
    case("a small, noisy group", Design(FEW, of_kinds=(1, 2)), quick=20),
    case("a few noisy sentences", Design(RARE, of_kinds=(1, 2))),
    case("two steady systems", Design(kinds(complete(16, 6, 8), "listener"), (1,), (0.1, 0.1, 1))),
    Case("ABX, between listeners", partial(right_or_wrong, "abx", Design(LISTENERS))),
    Case("labels, between sentences", partial(right_or_wrong, "classification", Design(SENTENCES))),
    Case("transcripts, between sentences", partial(transcripts, Design(SENTENCES))),
    Case("choices, between listeners", partial(preferences, Design(LISTENERS))),
    Case("grades, between speakers", partial(preferences, Design(VOICES), graded=True)),
    Case(
        "pairs of voices, between groups",
        partial(pairs_of_voices, PairStudy((65, 75, 85), 18), True),
    ),
    Case("pairs of voices, within all", partial(pairs_of_voices, PairStudy((65, 75, 85)), False)),
]
