"""A study's default questions and labels, in the language that its listeners read."""

from pydantic import ValidationInfo

from earmark_frontend.translation import translate


def in_study_language(text: str, info: ValidationInfo) -> str:
    """Translated as the protocol is read, so that the protocol holds what was really shown."""
    return translate(text, (info.context or {}).get("language", "en"))
