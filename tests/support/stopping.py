"""A study that may stop early, and listeners who tell its systems apart by ear."""

from random import Random

from earmark_experiments.services.studies import lifecycle
from earmark_experiments.services.studies.look_job import KIND, request_due_looks
from earmark_experiments.services.worker.jobs import run_job
from tests.support.listeners import ApiListener
from tests.support.studies import grid, row_heard

ROWS = grid(system=["new", "old"], sentence=[f"s{n}" for n in range(6)])
MOS = {
    "name": "mos",
    "paradigm": "rating",
    "scale": [str(point) for point in range(1, 10)],
    "design": "every",
}
MOS["analysis"] = {"planned": ["new vs old"]}


def may_stop(listeners=8, **rule):
    """The keys for `write_study`."""
    rule = {"part": "mos"} | rule
    return {"rows": ROWS, "listeners": listeners, "parts": [MOS], "stop_early": rule}


def rate(http, numbers, gap):
    """A listener for each number, who rates `new` higher by `gap`, give or take a point."""
    for number in numbers:

        def answer(step, number=number):
            row = row_heard(http.get(step["audio"][0]).content, ROWS)
            return 1 + gap * (row["system"] == "new") + Random(f"{number} {row}").randrange(2)

        ApiListener(http).finish(answer)


def sweep(study):
    """What a worker does, but for reports."""
    request_due_looks()
    for job in study.jobs.filter(kind=KIND):
        run_job(job.pk)
    lifecycle.close_complete_studies()
    study.refresh_from_db()
