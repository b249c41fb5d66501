"""Tables of simulated answers for each paradigm: 30,000 from 200 listeners, times a scale."""

import numpy as np
import pandas as pd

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


#: Each paradigm's answers, and the table that its users ask for first.
PARADIGMS = {
    "rating": (rating, "comparisons"),
    "mushra": (mushra, "comparisons"),
    "transcription": (transcription, "comparisons"),
    "preference": (preference, "comparisons"),
    "same-different": (same_different, "discrimination"),
    "abx": (abx, "discrimination"),
    "detection": (detection, "error_rates"),
    "classification": (lambda n: simulated_labels(0, CLIPS * n, ANNOTATORS, LABELS), "consensus"),
    "tagging": (lambda n: simulated_tags(0, CLIPS * n, ANNOTATORS, LABELS), "consensus"),
}
