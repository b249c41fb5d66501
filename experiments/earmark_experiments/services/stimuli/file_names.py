"""Finds the attributes of uploaded clips in their names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import eq
from pathlib import PurePosixPath

from earmark_analysis.errors import InputError, listing
from earmark_analysis.tables.patterns import Names, read_names
from earmark_experiments.protocol.study.schema import Protocol, StimulusFolder
from earmark_experiments.protocol.study.stimuli_table import stimulus_from
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.stimulus import NOT_ATTRIBUTES, Stimulus

MOST_BLANKS = 10
_BLANK = r"(?:\{[^{}]*\}|\*)"

_Column = tuple[str, ...]


def pattern_of(protocol: Protocol | None) -> str:
    source = protocol and protocol.stimuli
    return source.pattern if isinstance(source, StimulusFolder) else ""


def with_pattern(protocol: Protocol, pattern: str) -> Protocol:
    """With no pattern, its clips' attributes are those of a table."""
    source = StimulusFolder(folder="audio", pattern=pattern) if pattern else "stimuli.csv"
    return protocol.model_copy(update={"stimuli": source})


def is_most(some: int, whole: int) -> bool:
    """Whether so many names follow a rule that the others are likely to be slips."""
    return 3 * some >= 2 * whole


def guess_pattern(files: Sequence[str], paradigm: str = "") -> str:
    """A first try for the experimenter to correct, such as `{system}/{sentence}.wav`."""
    paths = [PurePosixPath(file) for file in files]
    ((depth, _),) = Counter(len(path.parts) for path in paths).most_common(1)
    paths = [path for path in paths if len(path.parts) == depth]
    if split := _alike(paths):
        folders, pieces = _folders(split), _pieces(split)
    else:
        folders, pieces = _folders(paths), [tuple(path.stem for path in paths)]
    varying = list(dict.fromkeys(one for one in folders + pieces if len(set(one)) > 1))
    names = _likely_names(len(varying), len(set(varying) & set(folders)), paradigm)
    named = dict(zip(varying, names, strict=False))

    def written(column: _Column) -> str:
        return f"{{{named[column]}}}" if column in named else re.sub(r"\{.*\}", "*", column[0])

    suffixes = {path.suffix.lower() for path in paths}
    suffix = suffixes.pop() if len(suffixes) == 1 else ".*"
    guess = "/".join([*map(written, folders), "".join(map(written, pieces)) + suffix])
    return guess if is_tame(guess) else "*/" * (depth - 1) + "{sentence}" + suffix


def _likely_names(many: int, folders: int, paradigm: str) -> list[str]:
    """For so many attributes, of which the first are folders. The first is what is compared."""
    if paradigm == "same-different" and folders == 1 and many in (2, 3):
        return ["speaker", "sentence", "take"]
    first = "label" if paradigm == "classification" and folders else "system"
    names = [first, "speaker", *(f"attribute{n}" for n in range(3, many))]
    return [*names[: many - 1], "sentence"]


def with_names(pattern: str, names: Mapping[str, str]) -> str:
    """The pattern, with some of its attributes called by other names. An empty one stays."""
    called = {old: re.sub(r"[\s-]+", "_", new.strip().lower()) or old for old, new in names.items()}
    for name, times in Counter(called.values()).items():
        if times > 1:
            raise InputError(f"Two attributes would be called '{name}'. Give each its own name.")
        if name not in names and (not name.isidentifier() or name in NOT_ATTRIBUTES):
            raise InputError(f"'{name}' cannot name an attribute. Use a word, such as accent.")

    def blank(found: re.Match[str]) -> str:
        old = found[1].strip().lower()
        return found[0] if called.get(old, old) == old else f"{{{called[old]}}}"

    return re.sub(r"\{([^{}]*)\}", blank, pattern)


def renamed_in(before: str, after: str) -> dict[str, str]:
    """The new name of each attribute that has one, if the patterns differ in nothing else."""
    old, new = (re.split(r"\{\s*([^{}]*?)\s*\}", one.lower()) for one in (before, after))
    pairs = set(zip(old[1::2], new[1::2], strict=False))
    if old[::2] != new[::2] or not len(pairs) == len(set(old[1::2])) == len(set(new[1::2])):
        return {}
    return {was: now for was, now in pairs if was != now}


def _alike(paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """Those whose names split the usual way, or none if names are better left whole."""
    shapes = [tuple(re.findall(r"[_-]", path.stem)) for path in paths]
    ((usual, _),) = Counter(shapes).most_common(1)
    alike = [path for path, shape in zip(paths, shapes, strict=True) if shape == usual]
    # Within folders, a name such as LJ001-0002 is one thing, unless it repeats a folder's name.
    if folders := _folders(alike):
        pairs = ((folder, piece) for folder in folders for piece in _pieces(alike))
        echo = max((list(map(eq, *pair)) for pair in pairs), key=sum)
        alike = [path for path, repeats in zip(alike, echo, strict=True) if repeats]
    return alike if is_most(len(alike), len(paths)) else []


def _folders(paths: Sequence[PurePosixPath]) -> list[_Column]:
    return list(zip(*(path.parts[:-1] for path in paths), strict=True))


def _pieces(paths: Sequence[PurePosixPath]) -> list[_Column]:
    return list(zip(*(re.split(r"([_-])", path.stem) for path in paths), strict=True))


def read_typed(files: Sequence[str], pattern: str) -> Names:
    """Refuses a pattern that fits no name, or that fits one in two ways."""
    if not 0 < len(pattern) <= 500 or not is_tame(pattern):
        raise InputError(
            f"A pattern has at most {MOST_BLANKS} names in braces, with some text between each "
            "and the next, as in {system}/{sentence}.wav."
        )
    names = read_names(files, pattern)
    names.refuse_unsettled()
    if not names.read:
        raise InputError(f"No file matches '{pattern}'. They are named like {listing(files[:3])}.")
    return names


def named(file: str, names: Names) -> Stimulus:
    """A file that the pattern does not read gets empty attributes."""
    with naming(file):
        cells = names.read.get(file) or dict.fromkeys(names.attributes, "")
        return stimulus_from(cells | {"file": file})


def cells_of(clip: Stimulus, *, attributes: bool = True) -> dict[str, str]:
    """Its row in a table."""
    own = {"file": clip.file, "role": clip.role, "expected": clip.expected}
    return {**clip.attributes, **own} if attributes else own


def is_tame(pattern: str) -> bool:
    """Blanks side by side could be filled in very many ways."""
    return len(re.findall(_BLANK, pattern)) <= MOST_BLANKS and not re.search(_BLANK * 2, pattern)
