"""Personal tokens for the API. Only their digests are stored."""

import secrets

from django.contrib.auth.models import User

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.models import ApiToken
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.protocol.types.digest import digest


def issue_token(user: User, name: str, by: str = "") -> tuple[ApiToken, str]:
    """The token's row, and its text, which can never be shown again."""
    if not 0 < len(name := name.strip()) <= 100:
        raise InputError("Name the token in 1 to 100 characters, after what will use it.")
    if not user.is_active:
        raise InputError(f"The account '{user}' is not active, so no token of its would work.")
    text = f"earmark_{secrets.token_urlsafe(32)}"
    token = user.api_tokens.create(name=name, digest=digest(text))
    _log(f"Made the token '{name}' for {user}.", by)
    return token, text


def revoke_token(token: ApiToken, by: str) -> None:
    deleted, _ = ApiToken.objects.filter(pk=token.pk).delete()
    if deleted:
        _log(f"Revoked the token '{token}' of {token.user}.", by)


def _log(text: str, by: str) -> None:
    Event.objects.create(kind=Event.Kind.TOKEN, text=text, by=by)


def holder_of(text: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest(text), is_active=True).first()
