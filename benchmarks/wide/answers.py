"""Tables of simulated answers for each paradigm: 30,000 from 200 listeners, times a scale."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.calibration_cases.best_worst import answered, sets
from benchmarks.calibration_cases.word_marking import marked
from tests.support.labeling import simulated_labels, simulated_tags

LISTENERS, PER_LISTENER, SYSTEMS, SENTENCES = 200, 150, 60, 17
CLIPS, ANNOTATORS, LABELS = 7287, 12, 16


def _trials(scale, seed=0):
    """Each trial has a clip, a second system, and how good both seemed."""
    rng = np.random.default_rng(seed)
    listener = np.arange(LISTENERS * scale).repeat(PER_LISTENER)
    system, sentence = (rng.integers(n, size=len(listener)) for n in (SYSTEMS, SENTENCES * scale))
    other = (system + rng.integers(1, SYSTEMS, len(listener))) % SYSTEMS
    quality = np.linspace(-1, 1, SYSTEMS)
    shared = rng.normal(0, 0.4, LISTENERS * scale)[listener]
    shared += rng.normal(0, 0.2, SENTENCES * scale)[sentence]
    heard, heard_other = (rng.normal(quality[one] + shared, 0.7) for one in (system, other))
    names = {"listener": listener, "system": system, "other": other, "sentence": sentence}
    trials = pd.DataFrame({name: np.char.add(name[:1], v.astype(str)) for name, v in names.items()})
    trials["other"] = trials["other"].str.replace("o", "s")
    return trials.assign(heard=heard, lead=heard_other - heard, coin=rng.random(len(listener)))


def rating(scale, seed=0):
    trials = _trials(scale, seed)
    answer = (3 + trials.heard).round().clip(1, 5).astype(int)
    return trials[["listener", "system", "sentence"]].assign(answer=answer)


def mushra(scale):
    trials = _trials(scale)
    hidden = trials.system == f"s{SYSTEMS - 1}"
    return trials[["listener", "sentence"]].assign(
        system=trials.system.mask(hidden, "reference"),
        answer=(50 + 20 * trials.heard).round().clip(0, 100).mask(hidden, 100),
    )


def transcription(scale):
    trials = _trials(scale)
    words = np.random.default_rng(0).integers(500, size=(SENTENCES * scale, 8))
    texts = {f"s{n}": " ".join(f"w{word}" for word in row) for n, row in enumerate(words)}
    truth = trials.sentence.map(texts)
    misheard = truth.str[:-9] + " w" + (500 * trials.coin).astype(int).astype(str)
    answer = truth.where(trials.heard > 0, misheard)
    return trials[["listener", "system", "sentence"]].assign(truth=truth, answer=answer)


def preference(scale):
    trials = _trials(scale)
    return trials[["listener", "sentence"]].assign(
        first=trials.system,
        second=trials.other,
        answer=np.where(trials.lead > 0, "second", "first"),
    )


def same_different(scale):
    trials = _trials(scale)
    same = trials.coin < 0.5
    return trials[["listener"]].assign(
        first=trials.system,
        second=trials.other.mask(same, trials.system),
        condition="c" + trials.sentence.str[-1],
        truth=np.where(same, "same", "different"),
        answer=np.where(same == (trials.heard > -1), "same", "different"),
    )


def abx(scale):
    trials = _trials(scale)
    first = trials.coin < 0.5
    return trials[["listener"]].assign(
        condition=trials.system,
        truth=np.where(first, "first", "second"),
        answer=np.where(first == (trials.heard > -1), "first", "second"),
    )


def detection(scale):
    trials = _trials(scale)
    target = trials.coin < 0.2
    truth = np.where(target, "target", "nontarget")
    return pd.DataFrame({"score": trials.heard + 2 * target, "truth": truth})


def best_worst(scale):
    """Four systems to a trial, and a row for each clip."""
    rng = np.random.default_rng(0)
    clips = sets(rng, LISTENERS * scale, PER_LISTENER // 4, SYSTEMS)
    return answered(rng, clips, np.linspace(-1, 1, SYSTEMS))


def word_marking(scale):
    trials = _trials(scale)[["listener", "system", "sentence"]]
    numbered = trials.apply(lambda names: names.str[1:].astype(int))
    return marked(np.random.default_rng(0), numbered, np.linspace(-2, -1, SYSTEMS))


def rating_by_gender(scale):
    answers = rating(scale)
    is_odd = answers.listener.str[1:].astype(int) % 2 == 1
    return answers.assign(gender=np.where(is_odd, "female", "male"))


def rhymes(scale):
    """Six systems, and 96 pairs of words in six features, as in the Diagnostic Rhyme Test."""
    trials = _trials(scale)
    word = (192 * trials.coin).astype(int)
    system = "s" + (trials.system.str[1:].astype(int) // 10).astype(str)
    truth, rhyme = "w" + word.astype(str), "w" + (word ^ 1).astype(str)
    return trials[["listener"]].assign(
        system=system,
        stimulus=system + "-" + truth,
        feature="f" + (word // 32).astype(str),
        offered=truth + "|" + rhyme,
        truth=truth,
        answer=truth.where(trials.heard > -1, rhyme),
    )


class Case(NamedTuple):
    paradigm: str
    answers: Callable[[int], pd.DataFrame]
    #: The table that its users ask for first.
    table: str
    options: dict[str, str] | None = None


def _labels(simulate):
    return lambda scale: simulate(0, CLIPS * scale, ANNOTATORS, LABELS)


PARADIGMS = [
    Case("rating", rating, "comparisons"),
    Case("mushra", mushra, "comparisons"),
    Case("transcription", transcription, "comparisons"),
    Case("preference", preference, "comparisons"),
    Case("best-worst", best_worst, "comparisons"),
    Case("word-marking", word_marking, "comparisons"),
    Case("same-different", same_different, "discrimination"),
    Case("abx", abx, "discrimination"),
    Case("detection", detection, "error_rates"),
    Case("classification", _labels(simulated_labels), "consensus"),
    Case("tagging", _labels(simulated_tags), "consensus"),
]
ANALYSES = {case.paradigm: case for case in PARADIGMS} | {
    "rating, planned": Case("rating", rating, "planned", {"planned": "s1 vs s0, s2 vs s0"}),
    "rating, by": Case("rating", rating_by_gender, "interactions", {"by": "gender"}),
    "rating, ordinal": Case("rating", rating, "ordinal", {"ordinal": "true"}),
    "rhymes": Case("classification", rhymes, "corrected_scores", {"by": "feature"}),
}
