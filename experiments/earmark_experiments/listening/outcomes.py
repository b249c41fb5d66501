"""How a listener's time in a study ends. All but finishing free their list."""

from functools import partial
from itertools import takewhile

from django.db import transaction
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.listening.flagging import raise_flags
from earmark_experiments.listening.given import answered_steps
from earmark_experiments.listening.library import library_of
from earmark_experiments.listening.models import SKIPPED, Answer, Consent, Listener, takes_folder
from earmark_experiments.listening.seats import Seat
from earmark_experiments.results.reports import discard_reports, request_report
from earmark_experiments.screening.alone import screen_listener
from earmark_experiments.studies.files import remove_folder
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.answers import Finding


def finish(seat: Seat) -> None:
    """Mark and screen a listener whose whole list is answered. A second call changes nothing."""
    listening = Listener.objects.filter(pk=seat.listener_id, state=Listener.State.LISTENING)
    if (listener := listening.first()) is None:
        return
    now = timezone.now()
    answered = list(answered_steps(listener, seat.protocol, library_of(seat).stimuli))
    seconds = (now - (listener.joined_at or now)).total_seconds()
    flags = screen_listener(seat.protocol, answered, seconds)
    with locked(seat.study_id) as study:
        if listening.update(state=Listener.State.FINISHED, finished_at=now):
            raise_flags(listener.pk, flags)
            request_report(study)


def act_on(seat: Seat, position: int, finding: Finding) -> None:
    """Note what an answer tells, and let the listener go on, retry or stop. Needs the lock."""
    listener = Listener.objects.get(pk=seat.listener_id)
    listener.attributes |= finding.attributes
    part = seat.step(position).part
    later = range(position + 1, seat.length + 1)
    retries = list(takewhile(lambda other: seat.step(other).part == part, later))
    if not finding.failure:
        Answer.objects.bulk_create(
            Answer(listener=listener, position=retry, content=SKIPPED, received_at=timezone.now())
            for retry in retries
        )
    elif not retries:
        listener.state, listener.finished_at = Listener.State.SCREENED_OUT, timezone.now()
        listener.excluded, listener.reason = True, finding.failure
    listener.save()


def withdraw(seat: Seat) -> None:
    """Erase the listener's answers. Their id stays, so that they can be paid and cannot rejoin."""
    with locked(seat.study_id) as study:
        _erase_answers(study, seat.listener_id)


def erase(listener: Listener, by: str = "") -> None:
    """Erase all that is known of a participant, but that someone took their list and withdrew."""
    with locked(listener.study_id) as study:
        _erase_answers(study, listener.pk)
        study.listeners.filter(pk=listener.pk).update(
            participant="", return_key="", parameters={}, joined_at=None, finished_at=None
        )
        Consent.objects.filter(listener=listener).delete()
        listener.tokens.all().delete()
        study.events.create(by=by, text=f"Erased {listener}.")


def _erase_answers(study: Study, listener_id: int) -> None:
    # The row's lock waits for answers in flight, and makes later ones wait.
    listener = study.listeners.select_for_update().get(pk=listener_id)
    # Even if they withdrew before, in case the server stopped before the files were gone.
    transaction.on_commit(partial(remove_folder, takes_folder(study, listener.key)))
    if listener.state != Listener.State.WITHDRAWN:
        listener.state = Listener.State.WITHDRAWN
        listener.excluded, listener.reason = True, "withdrew"
        listener.attributes, listener.flags = {}, []
        listener.save()
        listener.answers.all().delete()
        listener.problems.all().delete()
        discard_reports(study)
        request_report(study)


def exclude(listener: Listener, reason: str, by: str = "") -> None:
    """Leave a listener out of the analysis. Their answers stay stored."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason, which the report will give.")
    _mark(listener, True, reason, by, f"Excluded {listener}: {reason}")


def restore(listener: Listener, by: str = "") -> None:
    if listener.state in (Listener.State.SCREENED_OUT, Listener.State.WITHDRAWN):
        raise InputError(f"{listener} is {listener.state}, and has no answers to restore.")
    _mark(listener, False, "", by, f"Restored {listener}.")


def _mark(listener: Listener, excluded: bool, reason: str, by: str, event: str) -> None:
    with locked(listener.study_id) as study:
        study.listeners.filter(pk=listener.pk).update(excluded=excluded, reason=reason)
        study.events.create(by=by, text=event)
        request_report(study)
