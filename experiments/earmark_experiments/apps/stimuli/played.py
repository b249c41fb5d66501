"""Reads a clip as listeners hear it."""

from django.core.files.storage import default_storage

from earmark_experiments.apps.studies.models import Study


def played_clip(study: Study, file: str) -> bytes | None:
    """FLAC, or None where the study has no such clip."""
    if not (stored := study.stimuli.filter(file=file).values_list("audio", flat=True).first()):
        return None
    with default_storage.open(stored) as flac:
        return bytes(flac.read())
