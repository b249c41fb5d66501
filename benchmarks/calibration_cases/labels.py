"""Classification and tagging: intervals, comparisons, and the trust in a consensus."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, Target, covered
from benchmarks.simulated_labels import Labeling, written
from earmark_analysis import analyze, compare
from earmark_analysis.reports.analysis import load_part

FEW_TRUSTED = Target("clips trusted", 0, 5)
#: Errors are within a factor of two of those claimed if one of these means is not above 0, and the
#: other not below.
NOT_OVER_TWICE = Target("errors, less twice those claimed", -100, 0)
NOT_UNDER_HALF = Target("errors, less half those claimed", 0, 100)


def intervals(design, random, *, without=("sentence",), target=COVERS):
    voices = design.voices(random)
    truth = design.figures(random, voices, 100) if len(voices[0]) < 5 else design.population
    answers = design.answers(random, voices).drop(columns=list(without))
    found = load_part(answers, design.paradigm, None, {}).whole
    kinds, shares, cells = found.agreement.groupby("kind"), found.chosen_overall, found.confusion
    overall, labels = kinds.get_group("overall"), kinds.get_group("label")
    true, given = cells["truth"].astype(int), cells["answer"].astype(int)
    inside, accuracy = covered(truth["confusion"][true, given], cells), found.accuracy
    kappas = truth["kappas"][labels["label"].astype(int)]
    checks = {
        ("kappa", target): covered(truth["kappa"], overall, "fleiss_low", "fleiss_high"),
        ("alpha", target): covered(truth["kappa"], overall, "alpha_low", "alpha_high"),
        ("a label's kappa", target): covered(kappas, labels, "fleiss_low", "fleiss_high"),
        ("answers right", target): covered(truth["listeners"], accuracy.iloc[0]),
        ("shares", target): covered(truth["shares"][shares["label"].astype(int)], shares),
        ("a label heard rightly", target): inside[true == given],
        ("confusions", target): inside[true != given],
    }
    if design.heard == 1:
        checks["majorities right", COVERS_AT_LEAST] = covered(truth["majority"], accuracy.iloc[1])
    return checks


@cache
def _consensus_right(design):
    """How often the consensus of a study like this is right, on average."""
    random = np.random.default_rng(0)
    studies = (design.answers(random) for _ in range(300))
    clips = pd.concat(analyze(one, design.paradigm).tables["consensus"] for one in studies)
    return 100 * (clips["consensus"] == clips["truth"]).mean()


def consensus_right(design, random):
    answers = design.answers(random).drop(columns="sentence")
    row = analyze(answers, design.paradigm).tables["accuracy"].iloc[2]
    return {("consensus right", COVERS): covered(_consensus_right(design), row)}


def new_speakers(design, random):
    first, second = design.answers(random), design.answers(random)
    second[["listener", "speaker", "stimulus"]] += 10_000
    rows = compare(first, second, design.paradigm).tables["differences"]
    return {
        (measure, FALSE_ALARM): (own["p_adjusted"] < 0.05).any()
        for measure, own in rows.groupby("measure")
    }


def continuum(speakers, random):
    """Ten listeners hear seven steps twice. The boundary is 30, give or take 4 for each person."""
    listener, speaker, step, _ = np.indices((10, speakers, 7, 2 if speakers > 1 else 8)).reshape(
        4, -1
    )
    spread = 4 * np.sqrt(1 + (speakers > 1))
    boundary = 30 + 4 * random.normal(size=10)[listener]
    boundary += 4 * random.normal(size=speakers)[speaker] * (speakers > 1)
    answer = np.where(random.random(len(step)) < expit((10 * step - boundary) / 7), "pa", "ba")
    columns = {"listener": listener, "stimulus": speaker * 7 + step, "speaker": speaker}
    answers = pd.DataFrame(columns | {"vot": 10 * step, "answer": answer})
    found = load_part(answers, "classification", None, {"continuum": "vot"}).whole
    curve = found.identification.query("label == 'pa'")
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    true = expit((curve[["step"]].to_numpy() - 30 - spread * nodes) / 7) @ weights / weights.sum()
    return {
        ("curve", COVERS): covered(100 * true, curve),
        ("boundary", COVERS): covered(30, found.mean_boundaries),
    }


def guessing(design, random):
    chances = np.full((100, design.labels), 0.5 if design.tagging else 1 / design.labels)
    clips = analyze(design.votes(random, chances), design.paradigm).tables["consensus"]
    return {("guesses", FEW_TRUSTED): clips["trusted"].to_numpy()}


def trust(design, random):
    """A hundred clips that differ in ambiguity, against what endless listeners would give them."""
    odds = design.clip_spread * random.normal(size=(100, design.labels))
    odds += design.clarity * np.eye(design.labels)[random.integers(design.labels, size=100)]
    chances = expit(2 * odds - design.clarity) if design.tagging else softmax(odds, axis=1)
    large = chances > 0.5 if design.tagging else chances == chances.max(axis=1, keepdims=True)
    clips = analyze(design.votes(random, chances), design.paradigm).tables["consensus"]
    trusted = clips["trusted"].to_numpy()
    wrong = (clips["consensus"] != written(large)).to_numpy()[trusted]
    claimed = 1 - clips["probability"].to_numpy()[trusted]
    return {
        ("trusted clips", NOT_OVER_TWICE): wrong - 2 * claimed,
        ("trusted clips", NOT_UNDER_HALF): wrong - claimed / 2,
    }


@cache
def _crowd(name):
    return pd.read_csv(Path(os.environ["EARMARK_REFERENCE_DATA"], f"answers/crowd-{name}.csv.gz"))


def halves(name, random):
    """Two halves of the listeners, each on their own quarter of the clips, must not differ."""
    answers = _crowd(name)
    listener, clip = (
        random.integers(parts, size=len(answers))[pd.factorize(answers[column])[0]]
        for column, parts in (("listener", 2), ("stimulus", 4))
    )
    first, second = (answers[(listener == half) & (clip == half)] for half in (0, 1))
    rows = compare(first, second, "classification").tables["differences"]
    return {
        (measure, FALSE_ALARM): own["p"].to_numpy() < 0.05
        for measure, own in rows.groupby("measure")
    }


def trust_in_halves(random):
    """Half of each clip's 20 listeners can differ from the other half only if one of them errs."""
    answers = _crowd("possent")
    answers = answers[answers["stimulus"].isin(random.choice(answers["stimulus"].unique(), 200))]
    answers = answers.iloc[random.permutation(len(answers))]
    place = answers.groupby("stimulus").cumcount()
    first, second = (
        analyze(answers[place % 2 == half], "classification").tables["consensus"] for half in (0, 1)
    )
    differ = first["consensus"] != second["consensus"]
    claimed = 2 - first["probability"] - second["probability"]
    return {("trusted clips", NOT_OVER_TWICE): (differ - 2 * claimed)[first["trusted"]].to_numpy()}


def _intervals(name, design, quick=0, **keys):
    return Case(name, partial(intervals, design, **keys), quick)


ACCENTS = Labeling()
CORPUS = Labeling(speakers=25, sentences=1, drawn=True, listeners=5)
AMBIGUOUS = Labeling(listeners=10, clarity=2.5, clip_spread=1)
CASES = [
    _intervals("four speakers an accent", ACCENTS, quick=40),
    _intervals("few listeners, many speakers", replace(ACCENTS, listeners=4, speakers=12)),
    _intervals("speakers who differ unequally", replace(ACCENTS, unequal=True, listeners=30)),
    _intervals(
        "sentences that differ",
        replace(ACCENTS, sentences=8, sentence_spread=0.5, listeners=10),
        without=(),
    ),
    _intervals("four voices in all", replace(ACCENTS, labels=2, speakers=2, sentences=10)),
    _intervals("near the ceiling", replace(ACCENTS, clarity=4.5), target=COVERS_AT_LEAST),
    _intervals("near chance", replace(CORPUS, clarity=0.3, listeners=10), without=["speaker"]),
    _intervals("a ragged crowd", replace(CORPUS, listeners=40, heard=0.12), without=["speaker"]),
    _intervals("tagging by five", replace(CORPUS, tagging=True), without=["speaker"]),
    Case("the consensus of five", partial(consensus_right, CORPUS)),
    Case("two accent tests with new speakers", partial(new_speakers, ACCENTS), quick=30),
    Case("a continuum in one voice", partial(continuum, 1)),
    Case("a continuum in six voices", partial(continuum, 6)),
    Case("trust in 12 who guess", partial(guessing, Labeling(12, labels=3)), quick=20),
    Case("trust in 12 who guess tags", partial(guessing, Labeling(12, 2, tagging=True)), quick=10),
    Case("trust in ambiguous clips", partial(trust, AMBIGUOUS), quick=40),
    Case("trust in ambiguous tags", partial(trust, replace(AMBIGUOUS, tagging=True)), quick=20),
    Case("trust in five listeners", partial(trust, replace(AMBIGUOUS, listeners=5))),
]
if os.environ.get("EARMARK_REFERENCE_DATA"):
    CASES += [
        Case(f"halves of crowd-{name}", partial(halves, name)) for name in ("product", "possent")
    ]
    CASES.append(Case("halves of the crowd's trust", trust_in_halves))
