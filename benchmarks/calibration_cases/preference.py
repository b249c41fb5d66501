"""Preferences, in which listeners, sentences and speakers each favor some systems.

The truth is what endless answers would give, with each pair in both orders equally.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

from benchmarks.calibration_cases import (
    CLEAR_MISSED,
    COVERS,
    COVERS_AT_LEAST,
    FALSE_ALARM,
    POWER_LOST,
    Case,
    Target,
    covered,
)
from earmark_analysis import analyze
from earmark_analysis.statistics.bradley_terry import bradley_terry


@dataclass(frozen=True)
class Study:
    quality: tuple = (0, 0)
    listeners: int = 20
    trials: int = 20
    sentences: int = 20
    speakers: int = 0
    listener_sd: float = 0.35
    sentence_sd: float = 0.35
    speaker_sd: float = 0.25
    #: The analysis's option.
    speakers_are: str | None = None
    #: How far listeners lean to the clip played first. Each leans by half as much more or less.
    side: float = 0
    #: The share of trials that play a pair's systems in the order of their numbers.
    in_order: float = 0.5
    #: Pairs that are even whatever their qualities, against the Bradley-Terry model.
    even: tuple = ()
    #: A lead smaller than this is a tie.
    tie: float = 0
    graded: bool = False
    #: Only pairs with system 0.
    baseline: bool = False
    #: Listeners leave after any number of trials.
    ragged: bool = False
    covers: Target = COVERS
    #: Whether to check win rates, which take a model for each system.
    rates: bool = False

    @property
    def met(self):
        met = np.triu(np.ones((len(self.quality),) * 2, dtype=bool), 1)
        met[1:] &= not self.baseline
        return met

    @property
    def gaps(self):
        gaps = np.subtract.outer(self.quality, self.quality).astype(float)
        for pair in self.even:
            gaps[pair] = gaps[pair[::-1]] = 0
        return gaps

    def simulate(self, random, voices):
        pairs, systems = np.argwhere(self.met), len(self.quality)
        listener, place = np.indices((self.listeners, self.trials)).reshape(2, -1)
        lists = [np.resize(random.permutation(pairs), (self.trials, 2)) for _ in set(listener)]
        pair = np.concatenate(lists)
        pair = np.where(random.random((len(pair), 1)) < self.in_order, pair, pair[:, ::-1])
        sentence = random.integers(max(self.sentences, 1), size=len(pair))
        speaker = (listener + place // len(pairs)) % len(voices)
        tastes = random.normal(0, self.listener_sd, (self.listeners, systems))
        suits = random.normal(0, self.sentence_sd, (max(self.sentences, 1), systems))
        heard = np.take_along_axis(tastes[listener] + suits[sentence] + voices[speaker], pair, 1)
        side = self.side * random.normal(1, 0.5, self.listeners)[listener]
        lead = heard[:, 1] - heard[:, 0] - self.gaps[tuple(pair.T)] - side
        lead += random.normal(size=len(pair))
        choice = np.select([lead > self.tie, lead < -self.tie], ["second", "first"], "tie")
        columns = {"listener": listener, "first": pair[:, 0], "second": pair[:, 1]}
        columns |= {"sentence": sentence} if self.sentences else {}
        columns |= {"speaker": speaker} if self.speakers else {}
        answers = pd.DataFrame(columns).assign(
            answer=lead.round().clip(-3, 3) if self.graded else choice
        )
        stays = random.integers(2, self.trials + 1, self.listeners)[listener]
        return answers[place < stays] if self.ragged else answers

    def truth(self, voices, are_random):
        """By system and opponent: the share won, and the mean grade or choice."""
        spread = 1 + 2 * self.listener_sd**2 + 2 * self.sentence_sd**2 + (self.side / 2) ** 2
        spread = np.sqrt(spread + 2 * self.speaker_sd**2 * are_random)
        gaps = self.gaps + (voices[:, :, None] - voices[:, None]) * (not are_random)
        leads = np.concatenate([gaps + self.side, gaps - self.side])

        def beyond(cut):
            return (ndtr((leads - cut) / spread) - ndtr((-leads - cut) / spread)).mean(axis=0)

        chosen = beyond(0.5 if self.graded else self.tie)
        return (1 + chosen) / 2, sum(map(beyond, (0.5, 1.5, 2.5))) if self.graded else chosen

    def __call__(self, random):
        are_random = self.speakers >= 5 or self.speakers_are == "random"
        voices = random.normal(0, self.speaker_sd, (max(self.speakers, 1), len(self.quality)))
        if not are_random:
            # Each voice has its opposite, so that systems of one quality are even over them all.
            voices = (voices - voices[::-1]) / 2**0.5
        answers = self.simulate(random, voices)
        tables = analyze(answers, "preference", speakers=self.speakers_are).tables
        won, lead = self.truth(voices, are_random)
        pairs = tables["comparisons"]
        place = tuple(pairs[["first", "second"]].to_numpy(int).T)
        found = {}
        if (null := np.abs(lead[place]) < 1e-9).any():
            found["any even pair", FALSE_ALARM] = (pairs["p_adjusted"][null] < 0.05).any()
        if self.in_order == 1 and (self.baseline or len(self.quality) < 4):
            # Only figures as played can be given.
            return found
        found["pairs won", self.covers] = covered(
            100 * won[place], pairs, "percent_low", "percent_high"
        )
        if self.graded:
            scores = tables["scores"]
            true = lead[tuple(scores[["system", "baseline"]].to_numpy(int).T)]
            found["graded scores", COVERS] = covered(true, scores)
            found["within the scale", INSIDE] = scores[["ci_low", "ci_high"]].abs().to_numpy() <= 3
        met = self.met | self.met.T
        truths = {"worths": bradley_terry(won * met).values}
        if self.rates:
            truths["win_rates"] = 100 * (won * met).sum(axis=1) / met.sum(axis=1)
        for name, true in truths.items():
            rows = tables[name]
            found[name, self.covers] = covered(true[rows["system"].astype(int)], rows)
        if len(self.quality) > 4:
            rows = tables["worth_ratios"]
            first, second = truths["worths"][rows[["first", "second"]].to_numpy(int).T]
            found["ratios of worths", self.covers] = covered(first / second, rows)
            if (null := np.isclose(first, second)).any():
                found["any equal worths", FALSE_ALARM] = (rows["p_adjusted"][null] < 0.05).any()
        return found


INSIDE = Target("intervals inside the scale", 100, 100)


def spaced(systems, reach):
    return tuple(np.linspace(-reach, reach, systems))


def joined_by_others(random):
    """A steady pair, with and without two systems that divide the listeners."""
    none = np.zeros((1, 2))
    pair = Study((0, 0.3), trials=10, listener_sd=0.1, sentence_sd=0.1, graded=True)
    alone = pair.simulate(random, none)
    wild = Study(trials=10, listener_sd=1.2, sentence_sd=0.6, graded=True)
    others = [
        wild.simulate(random, none).replace({"first": {1: n}, "second": {1: n}}) for n in (2, 3)
    ]

    def finds(answers):
        scores = analyze(answers, "preference", baseline="0").tables["scores"]
        return int(scores.set_index("system")["p"]["1"] < 0.05)

    return {("a steady pair", POWER_LOST): finds(alone) - finds(pd.concat([alone, *others]))}


def nearly_unanimous(random):
    """Each listener hears each pair once, and six sentences go round."""
    study = Study((0, 1.3, 2.8), trials=3, sentences=6, listener_sd=0, sentence_sd=0)
    report = analyze(study.simulate(random, np.zeros((1, 3))), "preference", planned="2 vs 0")
    return {("the widest pair", CLEAR_MISSED): report.tables["planned"]["verdict"] != "shown"}


@cache
def _voices():
    return pd.read_csv(Path(os.environ["EARMARK_REFERENCE_DATA"], "answers/voice-preference.csv"))


def real_halves(random):
    """Two halves of the listeners differ by chance alone. So do a half, and the other reversed."""
    answers = _voices()
    listeners = random.permutation(answers["listener"].unique())
    # The file keeps each pair in one order, which would hide the halves behind the side's doubt.
    halves = [answers[answers["listener"].isin(half)] for half in (listeners[:6], listeners[6:])]
    one, other = (
        analyze(half, "preference", shuffled=True).tables["worths"].set_index("system").map(logit)
        for half in halves
    )
    reach = np.hypot(*((rows["ci_high"] - rows["ci_low"]) / 2 for rows in (one, other)))
    agree = (one["worth"] - other["worth"]).abs().le(reach)
    flipped = answers["listener"].isin(listeners[random.random(len(listeners)) < 0.5])
    opposite = answers["answer"].map({"first": "second", "second": "first"})
    even = answers.assign(answer=answers["answer"].mask(flipped, opposite))
    tables = analyze(even, "preference").tables
    pairs, worths = (tables[name]["p_adjusted"] < 0.05 for name in ("comparisons", "worth_ratios"))
    return {
        ("halves' worths agree", COVERS_AT_LEAST): agree.to_numpy(),
        ("any pair, with half reversed", FALSE_ALARM): pairs.any(),
        ("any worths, with half reversed", FALSE_ALARM): worths.any(),
    }


THIN = {"listeners": 13, "trials": 28, "sentences": 0, "sentence_sd": 0, "speaker_sd": 0}
ONCE = {"trials": 3, "sentences": 6, "covers": COVERS_AT_LEAST}
CASES = [
    Case("3 systems, with ties", Study((0, 0, 0.8), trials=21, tie=0.5, rates=True)),
    Case("6 listeners, 6 sentences", Study(listeners=6, sentences=6, trials=12)),
    Case("one trial a pair, 6 sentences", Study((0, 0, 0), **ONCE)),
    Case("one trial a pair, sentences decide", Study((0, 0, 0), sentence_sd=1.5, **ONCE)),
    Case("one trial a pair, graded", Study((0, 0, 0), graded=True, **ONCE)),
    Case("one trial a pair, nearly unanimous", nearly_unanimous, 20),
    Case("ragged, at the ceiling", Study((0, 2.5), ragged=True, covers=COVERS_AT_LEAST)),
    Case("four speakers, fixed", Study(speakers=4)),
    Case("four speakers, random", Study(speakers=4, speakers_are="random", speaker_sd=0.35), 40),
    Case("graded, six speakers", Study((0, 0, 0.8), speakers=6, graded=True, baseline=True)),
    Case("graded, at the ceiling", Study((0, 3.5), 8, 8, graded=True, covers=COVERS_AT_LEAST)),
    Case("a side bias, in one order", Study(side=0.5, in_order=1), 10),
    Case("a side bias, in uneven orders", Study(side=0.5, in_order=0.85, rates=True), 20),
    Case("a side bias too small to be clear", Study(side=0.15, in_order=0.85)),
    Case("graded, with a side bias", Study(side=0.5, in_order=0.85, graded=True)),
    Case("8 systems in one order, with a side bias", Study((0,) * 8, side=0.3, in_order=1, **THIN)),
    Case("8 systems off one scale", Study(spaced(8, 1.2), even=((0, 7), (1, 5)), **THIN), 20),
    Case("other systems join", joined_by_others),
]
if "EARMARK_REFERENCE_DATA" in os.environ:
    CASES.append(Case("real split halves", real_halves))
