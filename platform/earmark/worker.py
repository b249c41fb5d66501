"""The Celery worker, and the sweep that finds it work."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections, connection

from earmark.processes import give_way
from earmark_experiments.apps.jobs import pulse
from earmark_experiments.apps.jobs.queue import claimable_jobs
from earmark_experiments.services.worker import jobs
from earmark_experiments.services.worker.tasks import CHORES

SWEEP_SECONDS = 0.25
RESEND_SECONDS = 5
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
    # Threads, since Windows cannot fork, and a forked task could start no processes of its own.
    worker_pool="threads",
    worker_concurrency=2,
    worker_prefetch_multiplier=0,
)


@app.task(name="earmark.run_job")
def run_job(job_id: int) -> None:
    # Each task has a connection of its own, since an idle one dies unnoticed in a restart.
    with closing(connection):
        jobs.run_job(job_id)


@app.task(name="earmark.pulse")
def note_pulse() -> None:
    with closing(connection):
        pulse.note_pulse()


def _send_pulse() -> None:
    """It takes the path of a job, so the health check covers the broker and the worker's pool."""
    note_pulse.delay()


_sent_at: dict[int, float] = {}


def _send_claimable_jobs() -> None:
    """A message may be lost or doubled: the job's row decides whether it runs."""
    now = time.monotonic()
    claimable = list(claimable_jobs().values_list("pk", flat=True))
    for job_id in _sent_at.keys() - claimable:
        del _sent_at[job_id]
    for job_id in claimable:
        if now - _sent_at.get(job_id, float("-inf")) > RESEND_SECONDS:
            _sent_at[job_id] = now
            run_job.delay(job_id)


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
    for function, seconds in every.items():
        threading.Thread(target=_repeat, args=(function, seconds), daemon=True).start()


@signals.worker_shutting_down.connect
def _stop_at_once(**kwargs: object) -> None:
    """Celery would wait for a long report, or for a broker that is down. A job runs again."""
    os._exit(0)
