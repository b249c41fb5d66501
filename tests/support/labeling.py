"""Simulated listeners who label clips, and answers written out by hand."""

import numpy as np
import pandas as pd

from earmark_analysis.statistics.ballots import Ballots, one_hot


def simulated_labels(seed, clips, listeners, labels, *, per_clip=None, accuracy=(0.6, 0.9), near=0):
    """Each listener has an accuracy. The share `near` of all errors falls on the next label."""
    random = np.random.default_rng(seed)
    per_clip = per_clip or listeners
    clip = np.arange(clips).repeat(per_clip)
    listener = random.random((clips, listeners)).argsort(axis=1)[:, :per_clip].ravel()
    truth = random.choice(labels, clips, p=random.dirichlet(np.full(labels, 3)))[clip]
    step = np.where(random.random(len(clip)) < near, 1, random.integers(1, labels, len(clip)))
    right = random.random(len(clip)) < random.uniform(*accuracy, listeners)[listener]
    answer = np.where(right, truth, (truth + step) % labels)
    return pd.DataFrame({"listener": listener, "stimulus": clip, "answer": answer, "truth": truth})


def simulated_tags(seed, clips, listeners, tags, *, hit_rate=(0.5, 0.95), false_alarms=0.03):
    """Everyone hears every clip. The tags range from common to rare."""
    random = np.random.default_rng(seed)
    truth = random.random((clips, 1, tags)) < np.geomspace(0.35, 0.02, tags)
    chance = np.where(truth, random.uniform(*hit_rate, (listeners, tags)), false_alarms)
    ticked = random.random(chance.shape) < chance
    names = np.array([f"tag{i:02}" for i in range(tags)])
    return pd.DataFrame(
        {
            "listener": np.tile(np.arange(listeners), clips),
            "stimulus": np.arange(clips).repeat(listeners),
            "answer": ["|".join(names[row]) for row in ticked.reshape(-1, tags)],
            "truth": np.repeat(["|".join(names[row]) for row in truth[:, 0]], listeners),
        }
    )


def written(**clips):
    """For each clip, its listeners' answers in turn."""
    rows = [(f"p{i}", clip, text) for clip, texts in clips.items() for i, text in enumerate(texts)]
    return pd.DataFrame(rows, columns=["listener", "stimulus", "answer"])


def ballots_of(answers):
    stimulus, listener, label = (
        pd.factorize(answers[role], sort=True)[0] for role in ("stimulus", "listener", "answer")
    )
    return Ballots.cast(stimulus, listener, one_hot(label))
