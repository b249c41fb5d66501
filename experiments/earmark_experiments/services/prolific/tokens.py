"""Keeps each account's token for Prolific, encrypted. Nobody can spend with another's."""

import re
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.crypto import salted_hmac

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import access_to
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.jobs.scrubbing import note_erasure
from earmark_experiments.apps.prolific.models import Credential, Recruitment
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.prolific.client import Client


def _cipher() -> Fernet:
    """Its key rests on the address too, so a token goes only where it was pasted for."""
    key = salted_hmac("prolific token", settings.PROLIFIC_URL, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))


def save_token(user: User, token: str) -> Credential:
    """It replaces an earlier one, but only if Prolific accepts it."""
    token = token.strip().removeprefix("Token ")
    if not re.fullmatch(r"[!-~]{10,1000}", token):
        raise InputError("That is not a token. Copy the whole of it from Prolific, and no more.")
    with Client(token) as client:
        projects = list(client.projects())
    fields = {"encrypted_token": _cipher().encrypt(token.encode()).decode(), "projects": projects}
    credential, _ = Credential.objects.update_or_create(user=user, defaults=fields)
    Event.objects.create(kind=Event.Kind.TOKEN, text="Saved a Prolific token.", by=user.username)
    return credential


def forget_token(user: User) -> None:
    if Credential.objects.filter(user=user).delete()[0]:
        text = "Removed their Prolific token."
        Event.objects.create(kind=Event.Kind.TOKEN, text=text, by=user.username)
        note_erasure(at_once=False)


def credential_of(user: User) -> Credential | None:
    return Credential.objects.filter(user=user).first()


def client_with(credential: Credential) -> Client:
    try:
        return Client(_cipher().decrypt(credential.encrypted_token).decode())
    except InvalidToken:
        raise InputError(
            f"The Prolific token of {credential.user} can no longer be read, since the server's "
            "secret key or EARMARK_PROLIFIC_URL has changed. Paste it again."
        ) from None


def _may_manage(user: User, study: Study) -> bool:
    try:
        return user.is_active and bool(access_to(user, study.slug, Role.EDITOR))
    except (Http404, PermissionDenied):
        return False


def credential_for(study: Study, user: User) -> Credential:
    if not _may_manage(user, study):
        raise InputError(f"{user} is not an editor or an owner of '{study.slug}'.")
    if credential := credential_of(user):
        return credential
    raise InputError(
        f"{user} has no Prolific token here. Paste one on the Recruit tab, or run "
        "`earmark prolific token`."
    )


def sponsor_of(recruitment: Recruitment) -> Credential | None:
    """The token that the budget was confirmed with, while its owner may manage the study."""
    credential = Credential.objects.filter(pk__in=[recruitment.credential_id]).first()
    return credential if credential and _may_manage(credential.user, recruitment.study) else None
