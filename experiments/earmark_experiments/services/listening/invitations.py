"""Reserves lists for named listeners, and cancels their invitations."""

import secrets
from collections.abc import Sequence

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.apps.listening.availability import free_list, holds_lists_back
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.studies.locking import locked, require_state
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.listening.joining import new_listener
from earmark_experiments.services.listening.mentions import forget_mentions


def invite(study: Study, names: Sequence[str], by: str = "") -> list[Listener]:
    """Reserve a list for each name. Inviting a name again gives the same listener."""
    if not names:
        raise InputError("Give a name for each listener to invite.")
    invited, new = [], []
    with locked(study.pk) as current:
        require_state(current, Study.State.OPEN, "given invitations")
        for name in dict.fromkeys(names):
            if not 0 < len(name) <= 200:
                raise InputError("An invited listener's name needs 1 to 200 characters.")
            listener = current.listeners.filter(participant=name).first()
            if listener is None:
                _require_known_earlier(current, name)
                if (trial_list := free_list(current)) is None:
                    cure = "Add listeners to the study."
                    if holds_lists_back(current):
                        cure = "The others are held back until after the study's next look."
                    raise InputError(f"No list is left for {name}. {cure}")
                listener = new_listener(current, trial_list, name, "")
            if listener.excluded and listener.by_hand:
                raise InputError(f"{name} is excluded, so no link would work. Restore {listener}.")
            if not (listener.invited and listener.return_key):
                listener.invited, listener.return_key = True, secrets.token_urlsafe(24)
                listener.save()
                new.append(listener)
            invited.append(listener)
        if new:
            current.log(Event.Kind.INVITED, f"Invited {listing(new)}.", by)
    return invited


def _require_known_earlier(study: Study, name: str) -> None:
    """Under a misspelt name, someone would be asked for ever to finish the earlier study."""
    for earlier in Study.objects.filter(slug__in=study.protocol.only_after):
        if earlier.listeners.filter(participant=name).exists():
            continue
        known = earlier.listeners.exclude(participant="")
        # Elsewhere, people may still arrive under an id of their own.
        if not earlier.protocol.invited_only:
            known = known.filter(participant__iexact=name)
        names = list(known.values_list("participant", flat=True))
        if names or earlier.protocol.invited_only:
            near = suggestion(name, names)
            hint = f"{near} If not, invite" if near.startswith("Did you mean") else "Invite"
            raise InputError(
                f"Listeners must have finished {earlier.slug}, which has no listener '{name}'. "
                f"{hint} them there first."
            )


def cancel_invitation(listener: Listener, by: str = "") -> None:
    """Their link stops working, and an unfinished list is free. A second call changes nothing.

    Any answers stay, and inviting the name again gives a new link to them.
    """
    with locked(listener.study_id) as study:
        current = study.listeners.get(pk=listener.pk)
        if not current.invited:
            raise InputError(f"{current} came without an invitation.")
        if not current.return_key:
            return
        current.return_key, current.seen_at = "", None
        if current.state == Listener.State.INVITED:
            # The row stays, so that its number never comes to mean someone else.
            forget_mentions(study, [current])
            current.participant, current.excluded = "", True
            current.reason = "the invitation was cancelled"
        current.save()
        current.tokens.all().delete()
        study.log(Event.Kind.INVITATION_CANCELLED, f"Cancelled the invitation of {current}.", by)
