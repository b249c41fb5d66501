"""Prepares all of a study's audio, in parallel, and puts it in storage."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from threadpoolctl import threadpool_limits

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.studies.storage import duplicate
from earmark_experiments.protocol.study.sources import Sources
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus
from earmark_experiments.services.stimuli.transcoding import Measures, prepare, recipe_of

#: A clip is in memory while it is prepared. One that is longer than this is prepared alone.
MOST_SECONDS_AT_ONCE = 300
MOST_THREADS = 16
#: A clip's row, or its fault. An exception would keep the clip's samples alive.
_Outcome = StoredStimulus | str


class ClippingError(InputError):
    """A clip does not fit at the target loudness."""


def import_audio(
    sources: Sources,
    target: float | None,
    bit_depth: int | None,
    folder: str,
    progress: Progress,
    earlier: Iterable[StoredStimulus],
) -> tuple[list[StoredStimulus], dict[str, str]]:
    """Unsaved rows for the files stored under `folder`, and the fault of each file that is not.

    A clip that would come out just as an `earlier` one did takes that one's audio. The caller
    removes `folder` on failure.
    """
    prepared = {clip.recipe: clip for clip in earlier}
    settings = sources.rate, target, bit_depth or sources.bit_depth

    def store(number: int, stimulus: Stimulus, path: Path) -> _Outcome:
        header = sources.headers[stimulus.file]
        recipe = recipe_of(path, header.rate, *settings)
        source, audio = f"{folder}/sources/{number}{path.suffix}", f"{folder}/audio/{number}.flac"
        try:
            stored = _taken_over(prepared.get(recipe), source, audio) or _stored(
                path, *prepare(path, *settings), source, audio
            )
        except InputError as error:
            return str(error)
        return StoredStimulus(
            file=stimulus.file,
            attributes=stimulus.attributes,
            role=stimulus.role,
            expected=stimulus.expected,
            picture=header.picture,
            recipe=recipe,
            **stored,
        )

    stored, faults = [], dict(sources.faults)
    # Each core has a clip of its own, so NumPy's threads would only wait for each other.
    with threadpool_limits(1, "blas"), closing(_in_parallel(store, sources.paths)) as outcomes:
        for done, (stimulus, outcome) in enumerate(zip(sources.paths, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                faults[stimulus.file] = outcome
            else:
                stored.append(outcome)
            progress(done / len(sources.paths), "Preparing audio")
    if target is not None:
        _refuse_clipping(stored, target)
    return stored, faults


def _stored(path: Path, flac: bytes, measures: Measures, source: str, audio: str) -> dict[str, Any]:
    with path.open("rb") as file:
        source = default_storage.save(source, File(file))
    audio = default_storage.save(audio, ContentFile(flac))
    return {"source": source, "audio": audio, **vars(measures)}


def _taken_over(clip: StoredStimulus | None, source: str, audio: str) -> dict[str, Any] | None:
    """Under new names, so that the earlier folder can go as a whole. None if it has gone."""
    if clip is None:
        return None
    try:
        names = {"audio": duplicate(clip.audio, audio), "source": duplicate(clip.source, source)}
    except FileNotFoundError:
        return None
    return names | {field.name: getattr(clip, field.name) for field in fields(Measures)}


def _in_parallel(
    store: Callable[[int, Stimulus, Path], _Outcome], paths: dict[Stimulus, Path]
) -> Generator[_Outcome, None, None]:
    """Each clip's outcome, in order."""
    # Threads are enough: decoding, filtering and encoding all release the interpreter's lock.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    pending: deque[tuple[Future[_Outcome], float]] = deque()
    held = 0.0
    try:
        for number, (stimulus, path) in enumerate(paths.items(), start=1):
            held += stimulus.seconds
            while pending and held > MOST_SECONDS_AT_ONCE:
                future, seconds = pending.popleft()
                held -= seconds
                yield future.result()
            pending.append((pool.submit(store, number, stimulus, path), stimulus.seconds))
        yield from (future.result() for future, _ in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def _refuse_clipping(stored: list[StoredStimulus], target: float) -> None:
    audible = (clip for clip in stored if clip.loudness is not None and clip.role != UNUSED)
    worst = max(audible, key=_peak, default=None)
    if worst and worst.peak > 1:
        highest = math.floor(10 * (target - 20 * math.log10(worst.peak))) / 10
        raise ClippingError(
            f"At a loudness of {target:g} LUFS, {worst.file} would clip. The highest target that "
            f"fits every clip is {highest:g}. Choose that, or a lower one."
        )


def _peak(clip: StoredStimulus) -> float:
    return clip.peak
