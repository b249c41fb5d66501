"""Prepares all of a study's audio, in parallel, and puts it in storage."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.protocol.study.sources import Sources
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus
from earmark_experiments.services.stimuli.transcoding import prepare


def import_audio(
    sources: Sources, target: float | None, bit_depth: int | None, folder: str, progress: Progress
) -> tuple[list[StoredStimulus], dict[str, str]]:
    """Unsaved rows for the files stored under `folder`, and the fault of each file that is not.

    The caller removes `folder` on failure.
    """

    def store(number: int, stimulus: Stimulus, path: Path) -> StoredStimulus:
        flac, measures = prepare(path, sources.rate, target, bit_depth or sources.bit_depth)
        with path.open("rb") as file:
            source = default_storage.save(f"{folder}/sources/{number}{path.suffix}", File(file))
        return StoredStimulus(
            file=stimulus.file,
            attributes=stimulus.attributes,
            role=stimulus.role,
            expected=stimulus.expected,
            source=source,
            audio=default_storage.save(f"{folder}/audio/{number}.flac", ContentFile(flac)),
            **asdict(measures),
        )

    stored, faults = [], dict(sources.faults)
    # Threads are enough: decoding, filtering and encoding all release the interpreter's lock.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        pending = {
            stimulus: pool.submit(store, number, stimulus, path)
            for number, (stimulus, path) in enumerate(sources.paths.items(), start=1)
        }
        for done, (stimulus, future) in enumerate(pending.items(), start=1):
            try:
                stored.append(future.result())
            except InputError as error:
                faults[stimulus.file] = str(error)
            progress(done / len(pending), "Preparing audio")
    finally:
        pool.shutdown(cancel_futures=True)
    if target is not None:
        _refuse_clipping(stored, target)
    return stored, faults


def _refuse_clipping(stored: list[StoredStimulus], target: float) -> None:
    audible = (clip for clip in stored if clip.loudness is not None and clip.role != UNUSED)
    worst = max(audible, key=_peak, default=None)
    if worst and worst.peak > 1:
        highest = math.floor(10 * (target - 20 * math.log10(worst.peak))) / 10
        raise InputError(
            f"At a loudness of {target:g} LUFS, {worst.file} would clip. The highest target that "
            f"fits every clip is {highest:g}. Choose that, or a lower one."
        )


def _peak(clip: StoredStimulus) -> float:
    return clip.peak
