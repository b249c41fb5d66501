"""The Dawid-Skene consensus against crowd-kit, on 7,287 clips × 12 simulated listeners × 16 labels.

    uv run --group benchmarks python benchmarks/consensus.py

Both start from the same DataFrame of text. Earmark's time includes checking it and the majority
vote. The script fails if Earmark is not fast enough, or is less accurate.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

import earmark_analysis

CLIPS, LISTENERS, LABELS = 7287, 12, 16
ITERATIONS, RUNS = 20, 5
#: The range of the listeners' accuracies, and the share of errors that fall on a similar label.
NOISE = {
    "mildly noisy, even errors": (0.5, 0.9, 0.0),
    "noisy, even errors": (0.3, 0.7, 0.0),
    "noisy, similar labels confused": (0.3, 0.7, 0.5),
    "very noisy, even errors": (0.15, 0.6, 0.0),
}


def simulate(worst: float, best: float, similar: float) -> tuple[pd.DataFrame, pd.Series]:
    """The answers, and each clip's true label."""
    random = np.random.default_rng(0)
    truth = random.choice(LABELS, CLIPS, p=random.dirichlet(np.full(LABELS, 2)))
    shape = CLIPS, LISTENERS
    step = np.where(random.random(shape) < similar, 1, random.integers(1, LABELS, shape))
    wrong = random.random(shape) > np.linspace(worst, best, LISTENERS)
    names = np.array([f"label{i}" for i in range(LABELS)])
    clips = np.array([f"clip{i}.wav" for i in range(CLIPS)])
    answers = {
        "listener": np.tile([f"listener{i}" for i in range(LISTENERS)], CLIPS),
        "stimulus": clips.repeat(LISTENERS),
        "answer": names[(truth[:, None] + step * wrong) % LABELS].ravel(),
    }
    return pd.DataFrame(answers), pd.Series(names[truth], clips)


def earmark(answers: pd.DataFrame, **options: int) -> pd.Series:
    clips = earmark_analysis.analyze(answers, "classification", **options).tables["consensus"]
    return clips.set_index("stimulus")["consensus"]


def crowd_kit(answers: pd.DataFrame, **options: float) -> pd.Series:
    roles = {"listener": "worker", "stimulus": "task", "answer": "label"}
    with warnings.catch_warnings(action="ignore"):
        return DawidSkene(**options).fit_predict(answers.rename(columns=roles))


def race(title: str, target: int, truth: pd.Series, *contenders: Callable[[], pd.Series]) -> bool:
    """Take turns, so that both meet the same load, and keep the best time of each."""
    seconds, accuracy = [np.inf, np.inf], [0.0, 0.0]
    for _ in range(RUNS):
        for i, run in enumerate(contenders):
            start = time.process_time()
            labels = run()
            seconds[i] = min(seconds[i], time.process_time() - start)
            accuracy[i] = (labels[truth.index] == truth).mean()
    speedup = seconds[1] / seconds[0]
    print(
        f"{title}: Earmark {seconds[0]:.3f} s, {accuracy[0]:.2%} right; "
        f"crowd-kit {seconds[1]:.3f} s, {accuracy[1]:.2%} right; {speedup:.1f}× (target {target}×)"
    )
    return speedup >= target and accuracy[0] >= accuracy[1]


def main() -> int:
    answers, truth = simulate(*NOISE["noisy, even errors"])
    ours = partial(earmark, answers, iterations=ITERATIONS)
    theirs = partial(crowd_kit, answers, n_iter=ITERATIONS, tol=-np.inf)
    met = [race(f"{ITERATIONS} iterations each", 10, truth, ours, theirs)]
    for name, noise in NOISE.items():
        answers, truth = simulate(*noise)
        ours, theirs = partial(earmark, answers), partial(crowd_kit, answers)
        met.append(race(f"Defaults, {name}", 5, truth, ours, theirs))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
