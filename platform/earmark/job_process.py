"""A process that runs one job at a time for a worker, so that it can crash, or be killed, alone.

The worker keeps the lease. Down the pipe go a job and, if need be, the word to stop. Back come
its progress and its outcome. Django's models are imported late, since the new process reads this
module before it has set Django up.
"""

import gc
import multiprocessing
import threading
import time
from contextlib import closing, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, cast

import django
from django.db import connection

from earmark import processes

if TYPE_CHECKING:
    from earmark_experiments.apps.jobs.models import Job
    from earmark_experiments.services.worker.jobs import Heartbeat
    from earmark_experiments.services.worker.outcomes import Outcome

#: A job that is told to stop has this long to do so by itself, which keeps its process.
GRACE_SECONDS = 2
PROGRESS_SECONDS = 0.1
_STOP = "stop"


class JobProcess:
    def __init__(self, *, gives_way: bool, warm_after: float | None) -> None:
        """If it is idle for `warm_after` seconds, it loads what a report needs."""
        # Never forked: Windows cannot, and the worker's threads and connections would come along.
        spawning = multiprocessing.get_context("spawn")
        self.pipe, other_end = spawning.Pipe()
        arguments = (other_end, gives_way, warm_after, gc.get_threshold()[0])
        self.process = spawning.Process(target=_serve, args=arguments)
        with other_end:
            self.process.start()
        self.peak_bytes = 0.0

    def perform(self, job: "Job", heartbeat: "Heartbeat") -> "Outcome":
        from earmark_experiments.services.worker.outcomes import End, Outcome

        # Left idle for as long as the job takes, it could die unnoticed.
        connection.close()
        deadline = None
        with suppress(EOFError, OSError):
            self.pipe.send(job)
            while deadline is None or time.monotonic() < deadline:
                if self.pipe.poll(PROGRESS_SECONDS):
                    match self.pipe.recv():
                        case Outcome() as outcome, peak:
                            self.peak_bytes = peak
                            return outcome
                        case progress:
                            heartbeat.progress = progress
                elif not self.process.is_alive():
                    break
                if deadline is None and not heartbeat.held:
                    deadline = time.monotonic() + GRACE_SECONDS
                    self.pipe.send(_STOP)
        self.end()
        if deadline is not None:
            return Outcome(End.STOPPED)
        return Outcome(End.CRASHED, f"its process ended with code {self.process.exitcode}")

    def is_alive(self) -> bool:
        return not self.pipe.closed and self.process.is_alive()

    def end(self) -> None:
        if not self.pipe.closed:
            processes.kill_group(cast(int, self.process.pid))
            # One that has only just started leads no group yet.
            self.process.kill()
            self.process.join()
            self.pipe.close()


def _serve(pipe: Connection, gives_way: bool, warm_after: float | None, gc_threshold: int) -> None:
    processes.lead_group()
    if worker := multiprocessing.parent_process():
        processes.exit_after(worker.join)
    processes.be_first_to_go()
    if gives_way:
        processes.give_way(to_all=True)
    gc.set_threshold(gc_threshold)
    django.setup()
    # Every job needs it.
    import_module("numpy")
    from earmark_experiments.services.worker.outcomes import attempt
    from earmark_experiments.services.worker.tasks import load_report_libraries

    # Otherwise the worker has gone.
    with suppress(EOFError, ConnectionError):
        if warm_after is not None and not pipe.poll(warm_after):
            load_report_libraries()
        while True:
            # The word to stop may come just after the job has ended.
            if (job := pipe.recv()) != _STOP:
                with closing(connection):
                    outcome = attempt(job, _Reporter(pipe))
                pipe.send((outcome, processes.peak_bytes()))


class _Reporter:
    """Passes a job's progress on, and stops the job when told to."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe, self.turn = pipe, threading.Lock()
        self.doing, self.next_at = "", 0.0

    def __call__(self, share: float, doing: str) -> None:
        from earmark_experiments.apps.jobs.queue import JobLostError

        with self.turn:
            if doing != self.doing or time.monotonic() > self.next_at:
                if self.pipe.poll():
                    raise JobLostError
                self.pipe.send((float(share), str(doing)))
                self.doing, self.next_at = doing, time.monotonic() + PROGRESS_SECONDS
