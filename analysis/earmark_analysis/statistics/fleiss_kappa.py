"""Fleiss' kappa: agreement among any number of listeners, beyond chance."""

from earmark_analysis.statistics.agreement import Agreement
from earmark_analysis.statistics.arrays import ratio
from earmark_analysis.statistics.ballots import Ballots


def fleiss_kappa(ballots: Ballots) -> Agreement:
    """Fleiss (1971). Each stimulus weighs the same, however many heard it, if at least two did.

    >>> from earmark_analysis.statistics.ballots import one_hot
    >>> ballots = Ballots.cast([0, 0, 1, 1, 2, 2], [0, 1] * 3, one_hot([0, 0, 1, 1, 0, 1]))
    >>> print(fleiss_kappa(ballots).overall.round(3))
    0.333
    """
    paired = ballots.voters > 1
    voters = ballots.voters[paired, None]
    disputed = (ballots.disputes[paired] / (voters * (voters - 1))).sum(axis=0)
    named = (ballots.votes[paired] / voters).sum(axis=0)
    return Agreement(disputed, 2 * named * (1 - ratio(named, len(voters))))
