"""Looks words up in the project's catalogues, by a study's language and not a request's."""

import gettext
from functools import lru_cache
from pathlib import Path

LOCALE = Path(__file__).with_name("locale")
#: The codes of those that the player speaks.
LANGUAGES = ("en", *sorted(path.name for path in LOCALE.glob("??*")))
RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


def gettext_noop(text: str) -> str:
    """Marks text for `manage.py makemessages`."""
    return text


def primary(language: str) -> str:
    """`de` of `de-AT`."""
    return language.partition("-")[0].lower()


def translate(text: str, language: str) -> str:
    """English where there is no catalogue."""
    return _catalogue(primary(language)).gettext(text) if text else ""


@lru_cache(64)
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("django", LOCALE, [language], fallback=True)
