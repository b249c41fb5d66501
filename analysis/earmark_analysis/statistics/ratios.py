"""Rates such as errors per word, as values that a model of means can take."""

import pandas as pd


def ratio_shares(groups: pd.Series, counts: pd.Series, lengths: pd.Series) -> "pd.Series[float]":
    """Values whose mean in each group is its counts over its lengths, both summed.

    That is a ratio, in which long sentences weigh more. So each answer is replaced by its
    first-order share in the ratio, whose mean is the ratio and whose variance is the ratio's.

    >>> ratio_shares(pd.Series([0, 0]), pd.Series([1, 1]), pd.Series([2, 6])).tolist()
    [0.375, 0.125]
    """
    usual = lengths.groupby(groups).transform("mean")
    rate = counts.groupby(groups).transform("mean") / usual
    return rate + (counts - rate * lengths) / usual
