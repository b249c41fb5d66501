"""The Celery worker, and the sweep that finds it work."""

import atexit
import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections, connection

from earmark.job_pools import FIRST_WARM_SECONDS, Pool, ReadyPool
from earmark.processes import give_way
from earmark_experiments.apps.jobs import pulse
from earmark_experiments.apps.jobs.queue import claimable_jobs
from earmark_experiments.services.worker import jobs
from earmark_experiments.services.worker.tasks import CHORES, FURTHER, HANDLERS

SWEEP_SECONDS = 0.25
RESEND_SECONDS = 1
#: For each kind of job, so that no kind waits behind another.
JOBS_AT_ONCE = 2
#: After an outage, those with a job in hand renew their leases before anyone takes it over.
PAUSE_AFTER_FAILURE_SECONDS = 3 * jobs.RENEW_SECONDS

logger = logging.getLogger(__name__)

app = Celery("earmark", broker=settings.REDIS_URL or "memory://localhost")
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={} if settings.REDIS_URL else {"polling_interval": 0.05},
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    # Each only watches over a job's own process. Celery's pool of processes needs fork.
    worker_pool="threads",
    worker_concurrency=JOBS_AT_ONCE * len(HANDLERS) + 1,
    worker_prefetch_multiplier=0,
)

_ready, _further = ReadyPool(), Pool()
_running: Counter[str] = Counter()
_counting = threading.Lock()


@app.task(name="earmark.run_job")
def run_job(job_id: int, kind: str = "") -> None:
    """A worker without room drops the message. One that has room sends it again."""
    with _counting:
        if _running[kind] >= JOBS_AT_ONCE:
            return
        _running[kind] += 1
    try:
        # Each task has a connection of its own, since an idle one dies unnoticed in a restart.
        with closing(connection):
            jobs.run_job(job_id, perform=(_further if kind == FURTHER else _ready).perform)
    finally:
        with _counting:
            _running[kind] -= 1


@app.task(name="earmark.pulse")
def note_pulse() -> None:
    with closing(connection):
        pulse.note_pulse()


def _send_pulse() -> None:
    """It takes the path of a job, so the health check covers the broker and the worker's pool."""
    note_pulse.delay()


#: By job and attempt.
_sent_at: dict[tuple[int, int], float] = {}


def _send_claimable_jobs() -> None:
    """A message may be lost or doubled: the job's row decides whether it runs."""
    now = time.monotonic()
    claimable = {
        (job_id, attempts): kind
        for job_id, attempts, kind in claimable_jobs().values_list("pk", "attempts", "kind")
        if _running[kind] < JOBS_AT_ONCE
    }
    for sent in _sent_at.keys() - claimable:
        del _sent_at[sent]
    for (job_id, attempts), kind in claimable.items():
        if now - _sent_at.get((job_id, attempts), float("-inf")) > RESEND_SECONDS:
            _sent_at[job_id, attempts] = now
            run_job.delay(job_id, kind)


def _repeat(function: Callable[[], None], seconds: float) -> None:
    failed = False
    while True:
        try:
            if failed:
                connection.ensure_connection()
                time.sleep(PAUSE_AFTER_FAILURE_SECONDS)
            function()
            failed = False
        except Exception as error:
            logger.error("%s failed, and will be tried again: %r", function.__name__, error)
            close_old_connections()
            failed = True
            time.sleep(1)
        time.sleep(seconds)


@signals.worker_init.connect
def _start_sweeping(**kwargs: object) -> None:
    every = {**CHORES, _send_claimable_jobs: SWEEP_SECONDS, _send_pulse: pulse.PULSE_SECONDS}
    # Listeners come before reports. Only now, so that a busy machine restarts it quickly.
    give_way()
    _ready.get_ready(FIRST_WARM_SECONDS)
    # Should Celery fail, Python would wait for the jobs' processes, which wait for this one.
    atexit.register(os._exit, 1)
    for function, seconds in every.items():
        threading.Thread(target=_repeat, args=(function, seconds), daemon=True).start()


@signals.worker_shutting_down.connect
def _stop_at_once(**kwargs: object) -> None:
    """Celery would wait for a long report, or for a broker that is down. A job runs again."""
    os._exit(0)
