"""Gives an arrival a list, or knows them again."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Max
from django.utils import timezone

from earmark_experiments.apps.listening.availability import (
    free_list,
    holds_lists_back,
    is_between_rounds,
    is_look_due,
    list_to_share,
)
from earmark_experiments.apps.listening.models import Consent, Listener, Token, TrialList
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.digest import digest
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.listening.visits import note_visit


@dataclass(frozen=True)
class Admission:
    token: str
    is_new: bool


def join(
    study_id: int,
    *,
    participant: str = "",
    invitation: str = "",
    join_key: str = "",
    parameters: Mapping[str, str] | None = None,
    consent_version: str = "",
) -> Admission:
    with locked(study_id) as study:
        if consent_version and consent_version != digest(study.protocol.consent_text()):
            raise RefusedError(409, "reworded", "The consent text has changed. Reload the page.")
        by_key = _known_by_key(study, invitation, join_key)
        known = by_key or _known_by_id(study, participant)
        if known is None:
            _require_newcomer_is_wanted(study, participant)
        listener = known or new_listener(study, _list_for_newcomer(study), participant, join_key)
        admission = _admit(listener, study, parameters, may_withdraw=bool(by_key or not known))
    return _unless_repeated(admission)


def recognize(
    study_id: int,
    *,
    participant: str = "",
    invitation: str = "",
    join_key: str = "",
    parameters: Mapping[str, str] | None = None,
) -> str | None:
    """What a join would do, short of taking a list, so that it can be asked before consent.

    A token for someone who has consented already, None for a newcomer, or the join's refusal.
    """
    study = Study.objects.get(pk=study_id)
    by_key = _known_by_key(study, invitation, join_key)
    known = by_key or _known_by_id(study, participant)
    if known is None:
        _require_newcomer_is_wanted(study, participant)
        _list_for_newcomer(study)
    elif known.state == Listener.State.INVITED:
        _require_open(study)
        _require_earlier_finished(study, known.participant)
    else:
        with locked(study_id):
            # Unless they were erased while this waited for the lock.
            if not (known := study.listeners.filter(pk=known.pk, joined_at__isnull=False).first()):
                return None
            admission = _admit(known, study, parameters, may_withdraw=by_key is not None)
        return _unless_repeated(admission).token
    return None


def _unless_repeated(admission: Admission | None) -> Admission:
    """Called once the lock is given up, since a refusal within it would undo the visit's record."""
    if admission is None:
        raise RefusedError(403, "repeated", "You have taken this study under another submission.")
    return admission


def _known_by_key(study: Study, invitation: str, join_key: str) -> Listener | None:
    key = invitation or join_key
    known = study.listeners.filter(return_key=key).first() if key else None
    if invitation and not known:
        raise RefusedError(404, "invitation", "This invitation is not known. Check the link.")
    if known and known.is_shut_out:
        raise RefusedError(403, "invitation", "This invitation is no longer valid.")
    return known


def _known_by_id(study: Study, participant: str) -> Listener | None:
    known = study.listeners.filter(participant=participant).first() if participant else None
    if known.invited if known else study.protocol.invited_only:
        raise RefusedError(403, "invitation", "Please use your personal invitation link.")
    return known


def _require_newcomer_is_wanted(study: Study, participant: str) -> None:
    protocol = study.protocol
    if not participant and protocol.needs_participant:
        raise RefusedError(400, "no_participant", "This study needs a participant id in its link.")
    _require_earlier_finished(study, participant)
    if not protocol.not_after:
        return
    earlier = Listener.objects.filter(study__slug__in=protocol.not_after, participant=participant)
    if earlier.exclude(state=Listener.State.INVITED).exists():
        raise RefusedError(403, "took_part", "You took part in an earlier study of this series.")


def _require_earlier_finished(study: Study, participant: str) -> None:
    for slug in study.protocol.only_after:
        earlier = Listener.objects.filter(study__slug=slug, participant=participant)
        if not earlier.filter(state=Listener.State.FINISHED).exists():
            raise RefusedError(403, "not_yet", "An earlier study must be finished before this one.")


def refusal_of_newcomers(study: Study) -> str:
    """The code that a new arrival would be refused with just now, or ""."""
    if study.protocol.invited_only:
        return "invitation"
    try:
        _list_for_newcomer(study)
        _require_newcomer_is_wanted(study, "")
    except RefusedError as refusal:
        return refusal.code
    return ""


def _list_for_newcomer(study: Study) -> TrialList:
    _require_open(study)
    if trial_list := free_list(study) or list_to_share(study):
        return trial_list
    if is_between_rounds(study) or (holds_lists_back(study) and is_look_due(study)):
        raise RefusedError(409, "wait", "More places may open in a moment. Try again shortly.")
    raise RefusedError(409, "full", "Every place in this study is taken just now.")


def _require_open(study: Study) -> None:
    if study.state == Study.State.PAUSED:
        raise RefusedError(409, "paused", "This study is paused. Try again later.")
    if study.state != Study.State.OPEN:
        raise RefusedError(409, "closed", "This study is not taking new listeners.")


def new_listener(study: Study, trial_list: TrialList, participant: str, key: str) -> Listener:
    number = (study.listeners.aggregate(last=Max("number"))["last"] or 0) + 1
    return Listener(
        study=study,
        trial_list=trial_list,
        number=number,
        participant=participant,
        return_key=key,
        state=Listener.State.INVITED,
    )


def _admit(
    listener: Listener, study: Study, parameters: Mapping[str, str] | None, *, may_withdraw: bool
) -> Admission | None:
    """None for someone who has reached an end already, under another submission."""
    is_new = listener.state == Listener.State.INVITED
    listener.seen_at = timezone.now()
    if is_new:
        _require_open(study)
        if listener.invited:
            _require_earlier_finished(study, listener.participant)
        listener.state, listener.joined_at = Listener.State.LISTENING, listener.seen_at
    listener.save(update_fields=None if is_new else ["seen_at"])
    if is_new:
        text = study.protocol.consent_text()
        Consent.objects.create(listener=listener, text=text, given_at=listener.seen_at)
    if not note_visit(listener, study.protocol.panel, parameters or {}):
        return None
    token = secrets.token_urlsafe(32)
    Token.objects.create(digest=digest(token), listener=listener, may_withdraw=may_withdraw)
    return Admission(token, is_new)
