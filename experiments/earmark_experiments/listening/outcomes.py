"""How a listener's time in a study ends. All but finishing free their list."""

from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.listening.models import Listener
from earmark_experiments.listening.seats import Seat
from earmark_experiments.results.reports import discard_reports, request_report
from earmark_experiments.studies.locking import locked


def finish(seat: Seat) -> None:
    """Mark a listener whose whole list is answered. A second call changes nothing."""
    with locked(seat.study_id) as study:
        listening = study.listeners.filter(pk=seat.listener_id, state=Listener.State.LISTENING)
        if listening.update(state=Listener.State.FINISHED, finished_at=timezone.now()):
            request_report(study)


def withdraw(seat: Seat) -> None:
    """Erase the listener's answers, and the reports that rest on them."""
    with locked(seat.study_id) as study:
        # The row's lock waits for answers in flight, and makes later ones wait.
        listener = study.listeners.select_for_update().get(pk=seat.listener_id)
        if listener.state != Listener.State.WITHDRAWN:
            listener.state, listener.attributes = Listener.State.WITHDRAWN, {}
            listener.save()
            listener.answers.all().delete()
            discard_reports(study)
            request_report(study)


def exclude(listener: Listener, reason: str, by: str = "") -> None:
    """Leave a listener out of the analysis. Their answers stay stored."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason, which the report will give.")
    _mark(listener, True, reason, by, f"Excluded {listener}: {reason}")


def restore(listener: Listener, by: str = "") -> None:
    _mark(listener, False, "", by, f"Restored {listener}.")


def _mark(listener: Listener, excluded: bool, reason: str, by: str, event: str) -> None:
    with locked(listener.study_id) as study:
        study.listeners.filter(pk=listener.pk).update(excluded=excluded, reason=reason)
        study.events.create(by=by, text=event)
        request_report(study)
