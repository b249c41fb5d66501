"""Finds a process for each of a worker's jobs. Starting one takes seconds, so one is kept ready."""

import queue
import threading
from contextlib import suppress

from earmark.job_process import JobProcess
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.services.worker.jobs import Heartbeat
from earmark_experiments.services.worker.outcomes import Outcome

#: Python seldom gives memory back, so a process that has had more than this is ended.
MOST_BYTES_KEPT = 400_000_000
#: A process that is soon free is quicker than a new one.
PATIENCE_SECONDS = 1.5
#: After this long, a job is not about to free its process.
LONG_JOB_SECONDS = 10
#: Right after a start, the processor is the server's.
FIRST_WARM_SECONDS = 60


class Pool:
    """For analyses. They give way to all else, and a priority cannot be raised again."""

    def __init__(self) -> None:
        self.idle: queue.Queue[JobProcess] = queue.Queue(1)

    def perform(self, job: Job, heartbeat: Heartbeat) -> Outcome:
        process = self._take()
        try:
            outcome = process.perform(job, heartbeat)
        except BaseException:
            process.end()
            raise
        if process.is_alive() and process.peak_bytes < MOST_BYTES_KEPT:
            self._keep(process)
        else:
            process.end()
            self.get_ready()
        return outcome

    def get_ready(self) -> None:
        """An analysis can wait for its process to start."""

    def _take(self) -> JobProcess:
        with suppress(queue.Empty):
            if (process := self._idle_process()).is_alive():
                return process
        return self._start()

    def _idle_process(self) -> JobProcess:
        return self.idle.get_nowait()

    def _start(self) -> JobProcess:
        return JobProcess(gives_way=True, warm_after=None)

    def _keep(self, process: JobProcess) -> None:
        try:
            self.idle.put_nowait(process)
        except queue.Full:
            process.end()


class ReadyPool(Pool):
    """For what someone is waiting for. It starts a process before one is needed."""

    def perform(self, job: Job, heartbeat: Heartbeat) -> Outcome:
        long_job = threading.Timer(LONG_JOB_SECONDS, self.get_ready)
        long_job.start()
        try:
            return super().perform(job, heartbeat)
        finally:
            long_job.cancel()

    def get_ready(self, warm_after: float = 0) -> None:
        if self.idle.empty():
            self._keep(self._start(warm_after))

    def _idle_process(self) -> JobProcess:
        return self.idle.get(timeout=PATIENCE_SECONDS)

    def _start(self, warm_after: float | None = None) -> JobProcess:
        return JobProcess(gives_way=False, warm_after=warm_after)
