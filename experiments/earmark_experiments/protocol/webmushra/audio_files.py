"""Finds the files that a configuration names. Its paths are addresses on webMUSHRA's server."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.study.stimuli_table import MOST_ROWS_BLAMED
from earmark_experiments.protocol.types.folder import Folder

#: How many paths are tried, to tell which folder they start from.
_TRIED = 10


def audio_folder(config: Path, paths: Sequence[str], fence: Path | None) -> Folder:
    """webMUSHRA's own folder, which holds `configs`, or wherever else the most clips are found."""
    above = [one for one in config.resolve().parents if not fence or one.is_relative_to(fence)]
    above.sort(key=lambda one: not config.resolve().is_relative_to(one / "configs"))
    folders = [Folder(one, fence) for one in above]
    tried = paths[:: max(1, len(paths) // _TRIED)]
    return min(folders, key=lambda folder: len(_look_up(tried, folder)[1]))


def find_audio(paths: Sequence[str], folder: Folder) -> dict[str, Path]:
    found, faults = _look_up(paths, folder)
    if faults:
        cure = (
            "Upload the audio with the configuration, in the folders that it names."
            if folder.fence
            else f"They were looked for in {folder.path}. Give another folder with --audio."
        )
        raise InputError("\n".join(["some of its audio files cannot be found.", *faults, cure]))
    return found


def _look_up(paths: Sequence[str], folder: Folder) -> tuple[dict[str, Path], list[str]]:
    found, faults = {}, []
    for path in paths:
        try:
            found[path] = _find(path, folder)
        except InputError as error:
            faults.append(str(error))
            if len(faults) == MOST_ROWS_BLAMED:
                break
    return found, faults


def _find(path: str, folder: Folder) -> Path:
    if re.match(r"(?i)https?://", path):
        raise InputError(f"'{path}' is on the web. Download it, and give its path.")
    try:
        return _file(path, folder)
    except InputError:
        address = unquote(path).replace("\\", "/").removeprefix("./").lstrip("/")
        # People often pass on only what `configs` holds.
        for other in {address: None, address.removeprefix("configs/"): None}:
            with suppress(InputError):
                return _file(other, folder)
        raise


def _file(path: str, folder: Folder) -> Path:
    try:
        file = folder.find(path)
    except InputError:
        raise
    except (OSError, ValueError):
        raise InputError(f"'{path[:200]}' cannot be a file's path. Correct it.") from None
    if not file.is_file():
        raise InputError(f"'{path}' is a folder. Name an audio file.")
    return file
