"""From Python: data in, one table out, with the imports already done."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import psutil

import earmark_analysis
from benchmarks.wide.answers import ANALYSES, PARADIGMS, rating
from benchmarks.wide.files import SHAPES, saved_as
from benchmarks.wide.measuring import cost_to


def _cost(function, arguments, table, options):
    from earmark_analysis.paradigms import require_analysis

    for case in PARADIGMS:
        require_analysis(case.paradigm)
    make = getattr(earmark_analysis, function)

    def work():
        assert len(make(*arguments, **options).tables[table])

    return cost_to(psutil.Process(), work)


def _in_new_process(function, arguments_for, table, options, site):
    """So that no case's memory counts toward the next."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "earmark_analysis.reports.analysis"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_cost, function, arguments_for(site), table, options or {}).result()


def _answers(case, site):
    return case.answers(site.scale), case.paradigm


def _files(shape, site):
    return saved_as(shape, site), "rating"


#: A function of the library, its arguments at a site's size, the table asked for, and options.
_CALLS = {
    **{
        f"{name}: {case.table}": ("analyze", partial(_answers, case), case.table, case.options)
        for name, case in ANALYSES.items()
    },
    **{
        f"read {shape}: scores": ("analyze", partial(_files, shape), "scores", options)
        for shape, (_, options) in SHAPES.items()
    },
    "compare": (
        "compare",
        lambda site: (rating(site.scale), rating(site.scale, seed=1), "rating"),
        "differences",
        None,
    ),
    "power": ("plan_power", lambda site: (rating(site.scale), "rating", 0.2), "power", None),
    "compare-groups": (
        "compare_groups",
        lambda site: (site.recordings, "Style", ("plain", "stressed")),
        "effects",
        None,
    ),
}
CASES = {f"python {name}": partial(_in_new_process, *call) for name, call in _CALLS.items()}
