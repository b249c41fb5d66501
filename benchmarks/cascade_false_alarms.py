"""How often a cascade's report finds a difference when all systems are equally good.

Twelve systems go down to six and then three, beside one anchor. Listeners are simulated, and new
in each round. The sentences stay, and so does each system's luck with them.
Exits 1 if the rate in the last round, on which the findings rest, is clearly over 5%.
"""

import argparse
import sys

import numpy as np
from power_cases import crossed, noise
from scipy import stats

from earmark_analysis import analyze

ANCHOR, SYSTEMS, KEEP = 0, 13, (6, 3)
#: Listeners a round, sentences, and whether each listener hears every clip.
DESIGNS = {"Latin square": (13, 26, False), "every clip of few sentences": (12, 6, True)}


def run_cascade(listeners, sentences, complete, rng):
    luck = rng.normal(0, 0.1**0.5, (SYSTEMS, sentences)) + rng.normal(0, 0.2, sentences)
    left, rounds = np.arange(SYSTEMS), []
    for number, keep in enumerate((*KEEP, 0)):
        trials = crossed(listener=listeners, system=len(left), sentence=sentences)
        if not complete:
            trials = trials[(trials.listener + trials.sentence) % len(left) == trials.system]
        trials = trials.assign(system=left[trials.system], listener=trials.listener + 1000 * number)
        opinion = 3 + luck[trials.system, trials.sentence] + rng.normal(0, 0.6, len(trials))
        opinion += noise(trials, rng, {"listener": 0.2, "listener system": 0.06})
        rounds.append(trials.assign(answer=opinion.round()))
        means = rounds[-1].groupby("system")["answer"].mean().drop(ANCHOR)
        left = np.array([ANCHOR, *means.nlargest(keep).index])
    return rounds


def alarms(answers):
    """Whether any pair differs, and whether any two finalists do."""
    pairs = analyze(answers, "rating", keep="*").tables["comparisons"]
    found = pairs[pairs["p_adjusted"] < 0.05]
    return len(found) > 0, (found[["first", "second"]] != str(ANCHOR)).all(axis=1).any()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=600)
    studies, missed = parser.parse_args().studies, False
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng = np.random.default_rng(seed)
        found = np.sum([alarms(run_cascade(*design, rng)[-1]) for _ in range(studies)], axis=0)
        print(f"{name}: any pair {found[0] / studies:.1%}, two finalists {found[1] / studies:.1%}")
        missed |= found[0] > stats.binom.ppf(0.975, studies, 0.05)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
