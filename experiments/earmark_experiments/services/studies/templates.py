"""What a new study can start from: each paradigm, and each paper's study file."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import read_protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.help_text import label_of, summary_of

STAND_IN = "stand-in"
_PACKAGES = Path(__file__).parents[3]
#: Where the wheel puts the study files, and where they lie in a checkout.
_EXAMPLES = (_PACKAGES / "earmark_examples", _PACKAGES.parent / "examples")


@dataclass(frozen=True)
class Template:
    name: str
    title: str
    summary: str
    #: A paper's whole study. A paradigm suggests its own settings, once there are stimuli.
    protocol: Protocol | None = None


@cache
def templates() -> dict[str, Template]:
    own = [Template(n, _title(n, kind), summary_of(kind)) for n, kind in PARADIGMS.kinds.items()]
    folder = next(filter(Path.is_dir, _EXAMPLES))
    return {one.name: one for one in [*own, *map(_paper, sorted(folder.glob("*.yaml")))]}


def _title(name: str, kind: type) -> str:
    """An abbreviation stays in capitals, as the paradigm's module spells it."""
    is_abbreviation = name.upper() in (sys.modules[kind.__module__].__doc__ or "")
    return name.upper() if is_abbreviation else label_of(name.replace("-", " "))


def _paper(path: Path) -> Template:
    lines = takewhile(lambda line: line.startswith("# "), path.read_text("utf-8").splitlines())
    summary = " ".join(line.removeprefix("# ") for line in lines)
    # ITU-T's recommendations have a dot, which a slug cannot.
    title = re.sub(r"^P(?=\d)", "ITU-T P.", label_of(path.stem.replace("-", " ")))
    return Template(path.stem, title, summary, read_protocol(path, Folder(path.parent)))


def suggested_part(study: Study, paradigm: str) -> dict[str, Any]:
    """The keys of a new part, as its paradigm suggests them for the study's stimuli."""
    taken = set() if has_stand_in(study) else {p.name.casefold() for p in study.protocol.parts}
    names = [paradigm, *(f"{paradigm}-{number}" for number in range(2, len(taken) + 2))]
    tests = [clip for clip in study.read_stimuli() if clip.role == "test"]
    name = next(name for name in names if name not in taken)
    return {"name": name, "paradigm": paradigm} | PARADIGMS.kinds[paradigm].suggest(tests)


def has_stand_in(study: Study) -> bool:
    """Whether its only part is there just because a protocol must have one."""
    return awaits_test(study) and list(study.protocol.parts_by_name) == [STAND_IN]


def awaits_test(study: Study) -> bool:
    """Whether the kind of test that was chosen for it has yet to become a part."""
    return study.template in PARADIGMS.kinds


def template_after(study: Study, revised: Protocol) -> str:
    """What a draft still waits for once its parts change. A questionnaire replaces no test."""
    if revised.listening_parts:
        return ""
    if not awaits_test(study):
        return next((part.paradigm for part in study.protocol.listening_parts.values()), "")
    return study.template if issubclass(PARADIGMS.kinds[study.template], ListeningPart) else ""
