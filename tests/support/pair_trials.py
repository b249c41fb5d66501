"""Simulated same-different answers, for the tests of the analysis."""

from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd

SENSITIVITY = {"Eng/Eng": 3.0, "Man/Man": 2.2, "Eng/Man": 1.0, "Man/Eng": 1.0}


def balanced_pairs(listeners=10, groups=(), speakers="ABCDE", seed=1):
    """20 same and 20 different trials in each condition. Each group is less sensitive."""
    random = np.random.default_rng(seed)
    pairs = [(a, b) for a, b in product(speakers, repeat=2) for _ in range(4 if a == b else 1)]
    rows = []
    for (place, group), listener in product(enumerate(groups or [""]), range(listeners)):
        skill, bias = random.normal(1 - 0.4 * place, 0.15), random.normal(0, 0.3)
        for (condition, d_prime), (a, b) in product(SENSITIVITY.items(), pairs):
            felt = skill * d_prime * ((a == b) - 0.5) + bias + random.normal()
            rows.append(
                {
                    "listener": f"{group}L{listener}",
                    "group": group,
                    "first": a,
                    "second": b,
                    "condition": condition,
                    "truth": "same" if a == b else "different",
                    "answer": "same" if felt > 0 else "different",
                    "confidence": min(3, 1 + int(abs(felt) / 0.7)),
                }
            )
    return pd.DataFrame(rows)


def all_pairs(names, listeners=20, seed=1):
    """Every pair once for each listener, and the voices' true places in a plane."""
    random = np.random.default_rng(seed)
    places = pd.DataFrame(random.uniform(0, 0.7, (len(names), 2)), index=names)
    spot = dict(zip(names, places.to_numpy(), strict=True))
    rows = []
    for listener, pair in product(range(listeners), combinations_with_replacement(names, 2)):
        a, b = pair[:: 1 if listener % 2 else -1]
        differ = random.random() < np.hypot(*(spot[a] - spot[b]))
        rows.append((f"L{listener}", a, b, "different" if differ else "same"))
    return pd.DataFrame(rows, columns=["listener", "first", "second", "answer"]), places
