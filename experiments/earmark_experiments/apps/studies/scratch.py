"""Temporary folders. Each has a locked file beside it for as long as its process lives."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import locks

_PREFIX = "earmark-scratch-"


@contextmanager
def held_folder() -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(".lock", _PREFIX)
    # Resolved, so that it has one spelling: on macOS it lies behind a link.
    folder = Path(name).resolve().with_suffix("")
    try:
        with os.fdopen(descriptor, "wb") as lock:
            # Before the folder exists, so that a sweep never finds it unlocked.
            locks.lock(lock, locks.LOCK_EX)
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove(folder)


def sweep_scratch() -> None:
    """Removes this machine's folders whose process was killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # It may be another user's, or have gone just now.
        with suppress(OSError):
            if folder.is_dir() and _is_abandoned(folder):
                _remove(folder)


def _is_abandoned(folder: Path) -> bool:
    with folder.with_suffix(".lock").open("rb+") as lock:
        return locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB)


def _remove(folder: Path) -> None:
    # Windows keeps a file that is still open. Its lock then stays too, for the next sweep.
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()
