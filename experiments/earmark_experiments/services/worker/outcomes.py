"""Calls a job's handler, and says how it ended, in words that a study's members may read."""

import errno
import logging
import os
import traceback
from enum import Enum, auto
from typing import NamedTuple

from django.conf import settings
from django.db import InterfaceError, OperationalError

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import JobLostError
from earmark_experiments.apps.studies.storage import StorageOutageError
from earmark_experiments.services.worker.tasks import HANDLERS

ASK_FOR_MEMORY = "Try again with less data, or ask whoever runs the server for more memory."

logger = logging.getLogger(__name__)


class End(Enum):
    DONE = auto()
    FAILED = auto()
    #: It was deleted, replaced or taken over.
    STOPPED = auto()
    #: By an outage, which is no fault of the job's.
    POSTPONED = auto()
    #: Its process died.
    CRASHED = auto()


class Outcome(NamedTuple):
    end: End
    message: str = ""


def attempt(job: Job, progress: Progress) -> Outcome:
    try:
        HANDLERS[job.kind](job, progress)
    except JobLostError:
        return Outcome(End.STOPPED)
    except (OperationalError, InterfaceError, StorageOutageError) as error:
        lost = "file storage" if isinstance(error, StorageOutageError) else "database"
        logger.error("Job %s lost the %s: %s", job.pk, lost, error)
        return Outcome(End.POSTPONED, f"Waiting for the {lost}, which does not answer")
    except InputError as error:
        return Outcome(End.FAILED, str(error).replace(f"{settings.HOME}{os.sep}", ""))
    except Exception as error:
        # If memory has run out, even logging needs some of it back.
        traceback.clear_frames(error.__traceback__)
        logger.exception("Job %s met an unexpected error", job.pk)
        return Outcome(End.FAILED, _plain_cause(job, error))
    return Outcome(End.DONE)


def _plain_cause(job: Job, error: Exception) -> str:
    """Never the error's own text, which may name the server's folders and hosts."""
    number = getattr(error, "errno", None)
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        return f"The server ran out of memory for this. {ASK_FOR_MEMORY}"
    if number == errno.ENOSPC:
        return "The server's disk is full. Ask whoever runs it to make room, and then try again."
    return (
        "Something went wrong on the server. Try again. If it fails again, ask whoever runs the "
        f"server to look for “Job {job.pk}” in its log."
    )
