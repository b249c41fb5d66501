"""An empirical-Bayes prior for listeners' confusion matrices.

A listener's matrix has a cell for every pair of labels, and most studies have too few answers to
fill it. So it is drawn toward what is expected of that listener: their own accuracy, with the
confusions that the whole panel makes. The pull is only as strong as the answers bear out.

Arrays are listeners × answer × true label.
"""

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray

#: The panel's accuracy counts as this many answers in each listener's own.
ACCURACY_WEIGHT = 10
#: And it always keeps this share. Answers fit "one listener is infallible" as well as they fit
#: "two are equally good", or "all are guessing", and EM would otherwise drift to the first.
PANEL_SHARE = 0.1
WEAKEST, STRONGEST = 1, 1_000_000


def confusion_prior(counts: FloatArray) -> FloatArray:
    """The pseudo-counts to add to `counts`."""
    labels = counts.shape[1]
    heard = counts.sum(axis=1, keepdims=True) + 1e-9
    right = np.einsum("jkk->j", counts)[:, None, None]
    # Two answers' worth of doubt keeps a unanimous panel from seeming infallible.
    panel_accuracy = (right.sum() + 1.5) / (heard.sum() + 2)
    accuracy = (right + ACCURACY_WEIGHT * panel_accuracy) / (
        heard.sum(axis=2, keepdims=True) + ACCURACY_WEIGHT
    )
    accuracy += PANEL_SHARE * (panel_accuracy - accuracy)
    even_errors = np.where(np.eye(labels), accuracy, (1 - accuracy) / (labels - 1))

    panel = counts.sum(axis=0, keepdims=True)
    panel_if_even = (even_errors * heard).sum(axis=0, keepdims=True) / heard.sum(axis=0)
    confusions = panel + _pseudo_counts(panel, panel_if_even)
    expected = even_errors * confusions / panel_if_even
    return _pseudo_counts(counts, expected / expected.sum(axis=1, keepdims=True))


def _pseudo_counts(counts: FloatArray, shares: FloatArray) -> FloatArray:
    """A Dirichlet prior centered on `shares`, its strength found by the method of moments.

    The more the counts stray from the shares beyond multinomial chance, the weaker it is.
    """
    n = counts.sum(axis=1)
    spread = 1 - (shares**2).sum(axis=1)
    excess = ((counts - n[:, None] * shares) ** 2).sum(axis=1) - n * spread
    # Dividing by n keeps a few prolific listeners from speaking for everyone.
    correlation = (excess / np.maximum(n, 1)).sum() / ((np.maximum(n - 1, 0) * spread).sum() + 1)
    correlation = np.clip(correlation, 1 / (STRONGEST + 1), 1 / (WEAKEST + 1))
    return np.asarray(shares * (1 / correlation - 1))
