"""Tells a webMUSHRA configuration from other files, and the user's own from its examples."""

import re
from collections.abc import Sequence
from pathlib import Path

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.webmushra.config_file import text_of

#: The ends of the names of the clips that come with webMUSHRA.
_EXAMPLE_CLIPS = {"mono_ref", "mono_c1", "mono_c2", "mono_c3"}


def is_config(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml"):
        return False
    text = text_of(path)
    return bool(re.search(r"(?m)^ *pages *:", text) and re.search(r"\b(type|testId) *:", text))


def config_among(names: Sequence[str], root: Path) -> Path | None:
    configs = [name for name in names if is_config(root / name)]
    own = [name for name in configs if not _is_example(root / name)]
    configs = own or [name for name in configs if Path(name).stem == "default"] or configs
    if len(configs) > 1:
        raise InputError(
            f"The upload has more than one webMUSHRA configuration: {listing(configs)}. Keep one."
        )
    return root / configs[0] if configs else None


def _is_example(path: Path) -> bool:
    clips = set(re.findall(r"\b(\w+)\.(?:wav|flac|mp3|ogg)\b", text_of(path)))
    return clips <= _EXAMPLE_CLIPS
