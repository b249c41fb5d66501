"""How a listener's time in a study ends. All but finishing free their list."""

from itertools import takewhile

from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.leftovers import discard
from earmark_experiments.apps.jobs.scrubbing import note_erasure
from earmark_experiments.apps.listening.answers import AnswerReader
from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.listening.models import (
    SKIPPED,
    Answer,
    Consent,
    Listener,
    Token,
    takes_folder,
)
from earmark_experiments.apps.listening.study_audio import study_audio_of
from earmark_experiments.apps.prolific.models import forget_participant
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.screening.one_listener import screen_listener
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.answers import ListenerFacts
from earmark_experiments.protocol.types.digest import digest
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.listening.mentions import forget_mentions
from earmark_experiments.services.reports.status import discard_reports, request_report
from earmark_experiments.services.screening import raise_flags

_WITHDREW = "withdrew"


def finish(assignment: Assignment) -> None:
    """Mark and screen a listener whose whole list is answered. A second call changes nothing."""
    listening = Listener.objects.filter(pk=assignment.listener_id, state=Listener.State.LISTENING)
    if (listener := listening.first()) is None:
        return
    now = timezone.now()
    reader = AnswerReader(assignment.protocol, study_audio_of(assignment).stimuli)
    answered = [(one.step, one.answer) for one in reader.responses(listener)]
    seconds = (now - (listener.joined_at or now)).total_seconds()
    flags = screen_listener(assignment.protocol, answered, seconds)
    with locked(assignment.study_id) as study:
        if listening.update(state=Listener.State.FINISHED, finished_at=now):
            raise_flags(listener.pk, flags)
            listener.refresh_from_db(fields=["excluded"])
            _give_code(listener, "excluded" if listener.excluded else "finished", study.protocol)
            listener.save(update_fields=["ending", "code"])
            request_report(study)


def _give_code(listener: Listener, ending: str, protocol: Protocol) -> None:
    """Only the first end counts. So a finisher who withdraws keeps the code that they earned."""
    if not listener.ending:
        listener.ending = ending
        listener.code = protocol.completion.ending(ending, protocol.panel).draw_code()


def act_on(assignment: Assignment, position: int, facts: ListenerFacts) -> None:
    """Note what an answer tells, and let the listener go on, retry or stop. Needs the lock."""
    listener = Listener.objects.get(pk=assignment.listener_id)
    listener.attributes |= facts.attributes
    part = assignment.step(position).part
    later = range(position + 1, assignment.length + 1)
    retries = list(takewhile(lambda other: assignment.step(other).part == part, later))
    if not facts.failure:
        Answer.objects.bulk_create(
            Answer(listener=listener, position=retry, content=SKIPPED, received_at=timezone.now())
            for retry in retries
        )
    elif not retries:
        listener.state, listener.finished_at = Listener.State.SCREENED_OUT, timezone.now()
        listener.excluded, listener.reason = True, facts.failure
        _give_code(listener, "screened_out", assignment.protocol)
    listener.save()


def withdraw(assignment: Assignment, token: str) -> None:
    """Erase the listener's answers. Their id stays, so that they can be paid and cannot rejoin."""
    if not Token.objects.filter(pk=digest(token), may_withdraw=True).exists():
        raise RefusedError(403, "forbidden", "Withdraw in the browser that you began in.")
    with locked(assignment.study_id) as study:
        _erase_answers(study, assignment.listener_id)
        note_erasure(at_once=False)


def erase(listener: Listener, by: str = "") -> None:
    """Erase all that is known of a participant, but that someone took their list and withdrew."""
    with locked(listener.study_id) as study:
        own = study.listeners.filter(pk=listener.pk)
        current = own.get()
        _erase_answers(study, listener.pk)
        note_erasure(at_once=True)
        if current.state == Listener.State.WITHDRAWN:
            if not (current.participant or current.return_key or current.joined_at):
                return
            # They may quote the id, from the reason for someone else's exclusion.
            discard_reports(study)
            request_report(study)
        forget_mentions(study, [current])
        forget_participant(study, current.participant)
        own.update(participant="", return_key="", parameters={}, reason=_WITHDREW)
        own.update(joined_at=None, finished_at=None, ending="", code="")
        listener.visits.all().delete()
        Consent.objects.filter(listener=listener).delete()
        listener.tokens.all().delete()
        study.log(Event.Kind.ERASED, f"Erased {listener}.", by)


def _erase_answers(study: Study, listener_id: int) -> None:
    # The row's lock waits for answers in flight, and makes later ones wait.
    listener = study.listeners.select_for_update().get(pk=listener_id)
    # Even if they withdrew before, in case a take was arriving just then.
    discard(takes_folder(study, listener.key))
    if listener.state != Listener.State.WITHDRAWN:
        listener.state = Listener.State.WITHDRAWN
        listener.excluded, listener.reason = True, _WITHDREW
        listener.attributes, listener.flags = {}, []
        _give_code(listener, "withdrawn", study.protocol)
        listener.save()
        listener.answers.all().delete()
        listener.problems.all().delete()
        discard_reports(study)
        request_report(study)


def exclude(listener: Listener, reason: str, by: str = "") -> None:
    """Leave a listener out of the analysis. Their answers stay, and an invitation stops working."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason, which the report will give.")
    with locked(listener.study_id) as study:
        own = study.listeners.filter(pk=listener.pk)
        current = own.get()
        if current.state == Listener.State.WITHDRAWN:
            raise InputError(f"{listener} has withdrawn or been erased, and is left out already.")
        if current.by_hand and current.reason == reason:
            return
        own.update(excluded=True, by_hand=True, reason=reason)
        if current.invited:
            # Otherwise the browser that they began in would go on without the link.
            current.tokens.all().delete()
        request_report(study)
        study.log(Event.Kind.EXCLUDED, f"Excluded {listener}: {reason}", by)


def restore(listener: Listener, by: str = "") -> None:
    with locked(listener.study_id) as study:
        own = study.listeners.filter(pk=listener.pk)
        current = own.get()
        if not current.may_be_restored:
            raise InputError(f"{listener} is {current.state}, and has no answers to restore.")
        if not current.excluded:
            return
        flags = [one | {"overruled": True} if one["excludes"] else one for one in current.flags]
        own.update(excluded=False, by_hand=False, reason="", flags=flags)
        request_report(study)
        study.log(Event.Kind.RESTORED, f"Restored {listener}.", by)
