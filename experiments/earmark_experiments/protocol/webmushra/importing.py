"""Writes the study that a configuration describes, once it is known that it can run."""

import filecmp
import os
import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.tables.writing import write_csv
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.study.faults import faults_in
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.sources import inspect_sources, refuse
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.webmushra.audio_files import audio_folder, find_audio
from earmark_experiments.protocol.webmushra.config_file import read_config, text_of
from earmark_experiments.protocol.webmushra.conversion import Conversion, convert
from earmark_experiments.protocol.webmushra.listening_parts import Clip
from earmark_experiments.protocol.webmushra.notes import Notes

MOST_COPIED_BYTES = 5 * 10**9
_HEADER = "# Imported from webMUSHRA. What is different here:"

#: Each list's trials, each trial's files.
Lists = list[list[list[str]]]


@dataclass(frozen=True)
class Imported:
    study_file: Path
    protocol: Protocol
    clips: int
    #: What was not carried over as it was.
    notes: list[str]


def import_test(config: Path, out: Path, audio: Path | None = None) -> Imported:
    """It replaces an earlier import in `out`, and no other study."""
    earlier = out / "study.yaml"
    is_ours = earlier.is_file() and text_of(earlier).startswith(_HEADER)
    for path in () if is_ours else (earlier, out / "stimuli.csv"):
        if path.exists():
            raise InputError(f"{path} exists already. Move it, or choose another folder.")
    return _import(config, out, Folder(audio) if audio else None, None)


def import_upload(config: Path, root: Path) -> Imported:
    """Within an unpacked upload, outside which no path may lead."""
    return _import(config, None, None, root.resolve())


def _import(config: Path, out: Path | None, folder: Folder | None, fence: Path | None) -> Imported:
    notes = Notes()
    with naming(config.name):
        study = convert(read_config(config, notes), config.stem, notes)
        clips = [clip for part in study.listening for clip in part.clips]
        paths = list(dict.fromkeys(clip.path for clip in clips))
        folder = folder or audio_folder(config, paths, fence)
        found = find_audio(paths, folder)
        out = (out or folder.path).resolve()
        stimuli, copies = _stimuli(clips, found, out)
        files = {(c.page, c.condition): s.file for c, s in zip(clips, stimuli, strict=True)}
        tables = {
            part.keys["design"]["file"]: [
                [[files[page, name] for name in names] for page, names in trials]
                for trials in part.lists
            ]
            for part in study.listening
            if part.lists
        }
        protocol = _checked(study, tables, stimuli)
    out.mkdir(parents=True, exist_ok=True)
    for file, source in copies.items():
        (out / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, out / file)
    _write_tables(out, stimuli, tables)
    texts = notes.texts()
    (out / "study.yaml").write_text(_study_text(study.keys, texts), "utf-8")
    return Imported(out / "study.yaml", protocol, len(stimuli), texts)


def _stimuli(
    clips: Sequence[Clip], found: dict[str, Path], out: Path
) -> tuple[list[Stimulus], dict[str, Path]]:
    """A file has one row, so each further use of it needs a copy. Those are returned too."""
    sources = inspect_sources({Stimulus(path): file for path, file in found.items()})
    refuse(sources.faults)
    seconds = {stimulus.file: stimulus.seconds for stimulus in sources.paths}
    columns = [*dict.fromkeys(key for c in clips for key, cell in c.attributes.items() if cell)]
    stimuli, copies, used = [], {}, set()
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for clip in clips:
        source = found[clip.path].parent.resolve() / found[clip.path].name
        is_near = source.anchor == out.anchor
        file = Path(os.path.relpath(source, out) if is_near else source).as_posix()
        if file in used:
            names = (f"copies/{number}/{source.name}" for number in numbers[source.name])
            file = next(name for name in names if name not in used and _is_free(out / name, source))
            if not (out / file).exists():
                copies[file] = source
        used.add(file)
        attributes = {column: clip.attributes[column] for column in columns}
        stimuli.append(Stimulus(file, attributes, seconds=seconds[clip.path]))
    if sum(source.stat().st_size for source in copies.values()) > MOST_COPIED_BYTES:
        raise InputError(
            f"the files that it uses more than once would need over {MOST_COPIED_BYTES / 1e9:g} GB "
            "of copies. Divide the test."
        )
    return stimuli, copies


def _is_free(path: Path, source: Path) -> bool:
    return not path.exists() or filecmp.cmp(path, source, shallow=False)


def _checked(study: Conversion, tables: dict[str, Lists], stimuli: list[Stimulus]) -> Protocol:
    def with_lists(part: dict[str, Any]) -> dict[str, Any]:
        lists = tables.get(part.get("design", {}).get("file"), [])
        contents = [{"group": "", "part": "", "trials": trials} for trials in lists]
        return part | {"design": part["design"] | {"contents": contents}} if lists else part

    keys = study.keys | {"parts": list(map(with_lists, study.keys["parts"]))}
    try:
        protocol = Protocol.model_validate(keys)
    except ValidationError as error:
        faults = map(str, faults_in(error, keys))
        raise InputError("\n".join(["its study would not be valid.", *faults])) from None
    Plan(protocol, stimuli)
    return protocol


def _write_tables(out: Path, stimuli: list[Stimulus], tables: dict[str, Lists]) -> None:
    rows = ([stimulus.file, *stimulus.attributes.values()] for stimulus in stimuli)
    write_csv(out / "stimuli.csv", ["file", *stimuli[0].attributes], rows)
    for name, lists in tables.items():
        slots = (
            (number, position, slot, file)
            for number, trials in enumerate(lists, 1)
            for position, files in enumerate(trials, 1)
            for slot, file in enumerate(files, 1)
        )
        write_csv(out / name, ["list", "position", "slot", "file"], slots)


class _Dumper(yaml.SafeDumper):
    """Writes what is easy to edit: paragraphs as they read, and nothing by an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _study_text(keys: dict[str, Any], notes: Sequence[str]) -> str:
    comments = [
        textwrap.fill(printable, 100, initial_indent="# - ", subsequent_indent="#   ")
        for printable in (
            re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", n) for n in notes
        )
    ]
    text = yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return "\n".join([_HEADER, *comments, "", text])
