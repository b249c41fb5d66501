"""The options of classification and tagging."""

from pydantic import Field

from earmark_analysis.paradigms.options import Names, Options


class LabelOptions(Options):
    #: By which columns should the labels be broken down? Each combination gets a stacked bar.
    by: Names = ()
    #: Which labels should a further mean of the agreement figures leave out?
    leave_out: Names = ()
    #: Which follow-up answers keep a clip out of the corpus? They do where they are its consensus.
    set_aside: Names = ()
    #: How sure must a consensus be? It is untrustworthy if a large panel is less likely than this
    #: to share it.
    min_probability: float = Field(0.8, ge=0, le=1)
    #: Should the listeners' error rates be smoothed? If not, Dawid and Skene's method runs exactly
    #: as published.
    smoothing: bool = True
    #: How many iterations of EM should be run? By default, it runs until it converges.
    iterations: int | None = Field(None, ge=1, le=1000)
