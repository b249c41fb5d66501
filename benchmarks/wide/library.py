"""From Python: a data frame in, one table out, with the imports already done."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import psutil

from benchmarks.wide.answers import PARADIGMS
from benchmarks.wide.measuring import cost_to


def _table(paradigm, scale):
    from earmark_analysis import analyze
    from earmark_analysis.paradigms import require_analysis

    require_analysis(paradigm)
    simulate, table = PARADIGMS[paradigm]
    answers = simulate(scale)
    return cost_to([psutil.Process()], lambda: analyze(answers, paradigm=paradigm).tables[table])


def _in_new_process(paradigm, site):
    """So that no case's memory counts toward the next."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "earmark_analysis.analyzing"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_table, paradigm, site.scale).result()


CASES = {
    f"python {paradigm} {table}": partial(_in_new_process, paradigm)
    for paradigm, (_, table) in PARADIGMS.items()
}
