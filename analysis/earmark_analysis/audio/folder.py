"""Finds, in a folder, the clips that a table of answers names."""

import io
from pathlib import Path

import soundfile

from earmark_analysis.audio.decoding import read_samples
from earmark_analysis.errors import InputError


def clip_in(folder: Path, name: str) -> bytes | None:
    """As FLAC. A name that leads out of the folder finds nothing, since reports get passed on."""
    path = (folder / name.replace("\\", "/")).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        return None
    try:
        samples, rate = read_samples(path)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    flac = io.BytesIO()
    soundfile.write(flac, samples[:, :2].clip(-1, 1), rate, "PCM_16", format="FLAC")
    return flac.getvalue()
