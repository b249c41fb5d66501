"""Personal tokens for the API. Only their digests are stored."""

import secrets

from django.contrib.auth.models import User

from earmark_analysis.errors import InputError
from earmark_experiments.accounts.models import ApiToken
from earmark_experiments.listening.joining import digest


def issue_token(user: User, name: str) -> tuple[ApiToken, str]:
    """The token's row, and its text, which can never be shown again."""
    if not 0 < len(name.strip()) <= 100:
        raise InputError("Name the token in 1 to 100 characters, after what will use it.")
    text = f"earmark_{secrets.token_urlsafe(32)}"
    return user.api_tokens.create(name=name.strip(), digest=digest(text)), text


def holder_of(text: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest(text), is_active=True).first()
