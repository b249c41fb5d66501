"""Two evaluations side by side: their differences, and the correlation between them."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration_cases import COVERS, FALSE_ALARM, POWER_LOST, Case, covered
from earmark_analysis import compare

NAMED = ["listener", "system", "sentence", "speaker", "stimulus"]
DATA = os.environ.get("EARMARK_REFERENCE_DATA")


def crossing(**counts):
    """Every combination, numbered from 0."""
    levels = [range(count) for count in counts.values()]
    return pd.MultiIndex.from_product(levels, names=list(counts)).to_frame(index=False)


def effect(random, rows, sd, *columns):
    """A random effect for each combination of the numbered `columns`."""
    cells = tuple(rows[column].to_numpy() for column in columns)
    return random.normal(0, sd, [cell.max() + 1 for cell in cells])[cells]


def _sides(rows):
    named = {column: column + rows[column].astype(str) for column in rows.filter(NAMED)}
    rows = rows.assign(**named)
    return [rows[rows["side"] == side].drop(columns="side") for side in (0, 1)]


def _checks(report, truth=0.0):
    """Of the headline measure."""
    rows = report.tables["differences"]
    measure = rows["measure"].iloc[0]
    rows = rows[rows["measure"] == measure]
    checks = {
        ("difference", COVERS): covered(truth, rows),
        ("any clear difference", FALSE_ALARM): (rows["p_adjusted"] < 0.05).any(),
    }
    overall = report.tables.get("overall")
    if overall is not None and len(rows) > 1:
        # It is a false alarm just where this interval misses.
        checks["overall", COVERS] = covered(truth, overall[overall["measure"] == measure])
    return checks


def accents(random, *, speakers, same_listeners=False, same_speakers=False):
    """Three accents, whose speakers differ in how easily they are placed. Nothing changes."""
    rows = crossing(side=2, listener=16, accent=3, speaker=speakers, clip=3)
    rows["speaker"] += speakers * (rows["accent"] + 3 * rows["side"] * (not same_speakers))
    rows["listener"] += 16 * rows["side"] * (not same_listeners)
    rows["stimulus"] = 3 * rows["speaker"] + rows["clip"]
    ease = 0.4 + effect(random, rows, 0.6, "speaker") + effect(random, rows, 0.3, "stimulus")
    right = random.random(len(rows)) < ndtr(ease + effect(random, rows, 0.4, "listener"))
    said = (rows["accent"] + ~right * random.integers(1, 3, len(rows))) % 3
    names = np.array(["north", "south", "west"])
    rows = rows.assign(truth=names[rows["accent"]], answer=names[said])
    found = compare(*_sides(rows.drop(columns=["accent", "clip"])), "classification")
    return _checks(found)


def voice_pairs(random, *, new_speakers, change):
    """The same people tell six voices apart twice. Each voice gets easier or harder by `change`."""
    rows = crossing(side=2, listener=12, first=6, second=6, take=2)
    rows = rows[(rows["first"] == rows["second"]) | (rows["take"] == 0)]
    voices = rows[["first", "second"]].to_numpy() + 6 * new_speakers * rows[["side"]].to_numpy()
    own = random.normal(0, 0.3, 12) + random.normal(0, change, (2, 12))
    ease = 0.7 + own[rows[["side"]].to_numpy(), voices].sum(axis=1)
    ease += effect(random, rows, 0.4, "listener") + effect(random, rows, 0.15, "listener", "side")
    same, right = voices[:, 0] == voices[:, 1], random.random(len(rows)) < ndtr(ease)
    truth, answer = (np.where(flag, "same", "different") for flag in (same, same == right))
    rows = rows.assign(first=voices[:, 0], second=voices[:, 1], truth=truth, answer=answer)
    return _checks(compare(*_sides(rows.drop(columns="take")), "same-different"))


def another_mix(random, *, same_listeners):
    """Listeners lean to "same", and the share of same pairs goes from a quarter to three."""
    rows = crossing(side=2, listener=14, condition=2, sentence=16)
    rows["listener"] += 14 * rows["side"] * (not same_listeners)
    rows["sentence"] += 16 * rows["side"]
    same = (rows["sentence"] % 4 == 0) != (rows["side"] == 1)
    lean = 0.6 + effect(random, rows, 0.3, "listener")
    ease = 0.8 - 0.4 * rows["condition"] + effect(random, rows, 0.3, "listener")
    ease += effect(random, rows, 0.25, "sentence") + np.where(same, lean, -lean)
    right = random.random(len(rows)) < ndtr(ease)
    truth, answer = (np.where(flag, "same", "different") for flag in (same, same == right))
    rows = rows.assign(first="a", second="b", truth=truth, answer=answer)
    return _checks(compare(*_sides(rows), "same-different"))


def tags(random):
    """The same people tag new clips, some of which are harder than others."""
    rows = crossing(side=2, listener=10, stimulus=24)
    rows["stimulus"] += 24 * rows["side"]
    sets = np.array(["", "noise", "echo", "echo|noise"])
    truth = random.integers(4, size=48)[rows["stimulus"]]
    ease = 0.3 + effect(random, rows, 0.5, "stimulus") + effect(random, rows, 0.4, "listener")
    slip = (random.random(len(rows)) > ndtr(ease)) * random.integers(1, 4, len(rows))
    rows = rows.assign(truth=sets[truth], answer=sets[(truth + slip) % 4])
    return _checks(compare(*_sides(rows), "tagging"))


def _ratings(random, listeners, sentences, *, shared, new_sentences, latin, noisy=1.0):
    """`shared` of the first's listeners come back for the second."""
    rows = crossing(side=2, listener=max(listeners), system=3, sentence=sentences)
    rows = rows[rows["listener"] < np.take(listeners, rows["side"])]
    if latin:
        rows = rows[(rows["listener"] + rows["sentence"] + rows["side"]) % 3 == rows["system"]]
    new = (rows["side"] == 1) & (rows["listener"] >= shared)
    rows = rows.assign(
        listener=rows["listener"] + max(listeners) * new,
        sentence=rows["sentence"] + sentences * rows["side"] * new_sentences,
    )
    draw = partial(effect, random, rows)
    taste = (draw(8, "listener") + draw(3, "listener", "system")) * noisy ** rows["side"]
    material = draw(6, "sentence") + draw(4, "sentence", "system")
    passing = draw(2, "listener", "side") + draw(1, "sentence", "side")
    noise = random.normal(0, 7, len(rows))
    return rows.assign(answer=50 + 4 * rows["system"] + taste + material + passing + noise)


def ratings(random, listeners, sentences, shared=0, new_sentences=False, latin=False, noisy=1.0):
    design = {"shared": shared, "new_sentences": new_sentences, "latin": latin, "noisy": noisy}
    rows = _ratings(random, listeners, sentences, **design)
    return _checks(compare(*_sides(rows), "rating"))


def reused_names(random):
    """Other people go by the same names, and so are paired though they have nothing in common."""
    rows = _ratings(random, (10, 10), 12, shared=0, new_sentences=False, latin=True)
    return _checks(compare(*_sides(rows.assign(listener=rows["listener"] % 10)), "rating"))


def training(random):
    """A gain of 3 points, which a paired t-test on listeners' means would find at its best."""
    from scipy.stats import ttest_rel

    rows = _ratings(random, (20, 20), 24, shared=20, new_sentences=False, latin=False)
    rows = rows[rows["system"] == 0].assign(answer=lambda r: r["answer"] + 3 * r["side"])
    found = compare(*_sides(rows), "rating").tables["differences"]
    means = rows.groupby(["side", "listener"])["answer"].mean()
    best = ttest_rel(means[0], means[1]).pvalue < 0.05
    lost = int(best) - int(found["p_adjusted"].item() < 0.05)
    return {("difference", COVERS): covered(-3, found), ("beside a paired t", POWER_LOST): lost}


def opponents(random):
    """A and B keep their worth. They also meet a weak system in one test, then a strong one."""
    rows = crossing(side=2, listener=20, pair=3, sentence=12)
    rows["listener"] += 20 * rows["side"]
    pairs = np.array([[0, 1], [0, 2], [1, 2], [0, 1], [0, 3], [1, 3]])
    systems = pairs[3 * rows["side"] + rows["pair"]]
    lead = np.array([0.3, 0, -0.8, 0.8])[systems] @ [1, -1]
    lead += effect(random, rows, 0.3, "listener", "pair")
    lead += effect(random, rows, 0.3, "sentence", "pair")
    swapped = random.random(len(rows)) < 0.5
    played = np.array(list("ABCD"))[np.where(swapped[:, None], systems[:, ::-1], systems)]
    won = random.random(len(rows)) < ndtr(lead)
    answer = np.where(won != swapped, "first", "second")
    rows = rows.assign(first=played[:, 0], second=played[:, 1], answer=answer)
    return _checks(compare(*_sides(rows.drop(columns="pair")), "preference"))


def correlation(random, systems, true_r):
    """Systems are drawn at random, and their observed means correlate at `true_r`."""
    rows = crossing(side=2, listener=4, system=systems)
    rows["listener"] += 4 * rows["side"]
    own = np.sqrt(1 - true_r)
    quality = effect(random, rows, np.sqrt(true_r), "system")
    rows["answer"] = 50 + 8 * (quality + random.normal(0, 2 * own, len(rows)))
    found = compare(*_sides(rows), "rating").tables["correlation"]
    checks = {("r", COVERS): covered(true_r, found)}
    return checks if true_r else checks | {("r", FALSE_ALARM): found["p_adjusted"].item() < 0.05}


@cache
def _challenge():
    return pd.read_csv(Path(DATA, "answers/vcc2020-naturalness.csv.gz"))


def real_halves(random):
    """Two random halves of the Voice Conversion Challenge 2020's listeners, on five systems."""
    rows = _challenge()
    rows = rows[rows["system"].isin(random.choice(rows["system"].unique(), 5, replace=False))]
    half = rows["listener"].isin(random.permutation(rows["listener"].unique())[::2])
    return _checks(compare(rows[half], rows[~half], "rating"))


CASES = [
    Case("accents, 4 new speakers each", partial(accents, speakers=4), quick=20),
    Case("accents, 2 new speakers each", partial(accents, speakers=2)),
    Case("accents, same people, 4 new speakers", partial(accents, speakers=4, same_listeners=True)),
    Case(
        "accents, same people and speakers",
        partial(accents, speakers=4, same_listeners=True, same_speakers=True),
    ),
    Case(
        "voice pairs, same people and voices", partial(voice_pairs, new_speakers=False, change=0.15)
    ),
    Case("voice pairs, same people, new voices", partial(voice_pairs, new_speakers=True, change=0)),
    Case("pairs in another mix, same people", partial(another_mix, same_listeners=True)),
    Case("pairs in another mix, other people", partial(another_mix, same_listeners=False)),
    Case("tags, same people, new clips", tags),
    Case(
        "ratings, nothing shared",
        partial(ratings, listeners=(20, 20), sentences=12, new_sentences=True),
    ),
    Case(
        "ratings, same sentences, 30 steady and 6 unsteady listeners",
        partial(ratings, listeners=(30, 6), sentences=12, noisy=1.5),
    ),
    Case(
        "ratings, 6 paired, 5 sentences", partial(ratings, listeners=(6, 6), sentences=5, shared=6)
    ),
    Case(
        "ratings, 24 paired, in Latin squares",
        partial(ratings, listeners=(24, 24), sentences=30, shared=24, latin=True),
    ),
    Case(
        "ratings, half come back, new sentences",
        partial(ratings, listeners=(20, 14), sentences=12, shared=10, new_sentences=True),
    ),
    Case("ratings, other people of the same names", reused_names),
    Case("ratings, before and after training", training, quick=40),
    Case("preferences, other opponents", opponents, quick=12),
    Case("correlation of 5 unrelated systems", partial(correlation, systems=5, true_r=0)),
    Case("correlation of 12 systems at 0.9", partial(correlation, systems=12, true_r=0.9)),
]
if DATA:
    CASES.append(Case("real ratings, split in halves", real_halves))
