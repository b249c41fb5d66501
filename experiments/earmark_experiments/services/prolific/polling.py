"""The worker's chore. Each study is followed in a thread of its own, so none waits for another."""

import logging
import threading
from contextlib import closing
from datetime import timedelta

from django.db import connection
from django.db.models import F, Q
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.prolific.models import Payment, Recruitment, followed
from earmark_experiments.apps.studies.models import Study

#: While people may come, and once the study is over.
OFTEN, SELDOM = timedelta(seconds=15), timedelta(minutes=30)
LONGEST_BACKOFF = timedelta(minutes=5)
#: After this, a worker counts as dead. Two that follow at once waste calls, but no money.
LEASE = timedelta(minutes=2)

logger = logging.getLogger(__name__)


def follow_recruitments() -> None:
    now = timezone.now()
    free = followed().filter(busy_until__lte=now)
    due = free.filter(Q(due_at__lte=now) | ~Q(study_state=F("study__state")))
    for one in due.select_related("study"):
        unclaimed = Recruitment.objects.filter(pk=one.pk, busy_until=one.busy_until)
        if unclaimed.update(busy_until=now + LEASE, study_state=one.study.state):
            threading.Thread(target=_poll, args=[one], name="prolific", daemon=True).start()


def _poll(recruitment: Recruitment) -> None:
    # Imported here, so that a worker with no such study never loads the libraries.
    from earmark_experiments.services.prolific.following import follow

    own, failures = Recruitment.objects.filter(pk=recruitment.pk), recruitment.failures + 1
    wait = min(OFTEN * 2 ** min(failures, 10), LONGEST_BACKOFF)
    with closing(connection):
        try:
            follow(recruitment)
            failures, wait = 0, SELDOM if _is_at_rest(recruitment) else OFTEN
        except InputError as error:
            logger.warning("%s could not be followed. %s", recruitment, error)
        except Exception:
            logger.exception("%s met an unexpected error", recruitment)
        now = timezone.now()
        own.update(failures=failures, due_at=now + wait, busy_until=now)


def _is_at_rest(recruitment: Recruitment) -> bool:
    is_over = recruitment.has_ended and recruitment.study.state == Study.State.CLOSED
    unsettled = recruitment.payments.filter(state__in=Payment.OPEN).exists()
    return is_over and not unsettled
