"""A configuration's keys, as those of a study."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.webmushra.listening_parts import ImportedPart, listening_part
from earmark_experiments.protocol.webmushra.notes import Notes
from earmark_experiments.protocol.webmushra.other_pages import (
    as_name,
    ending,
    headed,
    text_part,
    volume_words,
)
from earmark_experiments.protocol.webmushra.pages import (
    Page,
    as_text,
    pages_in,
    read_pages,
    unique,
)
from earmark_experiments.protocol.webmushra.sections import Block, Outline, Section
from earmark_experiments.protocol.webmushra.tasks import Task, task_of
from earmark_frontend.translation import LANGUAGES

MOST_PARTS = 100
#: Those that are carried over, have a note of their own, or concern only webMUSHRA's machinery.
_KEYS = {
    *("testname", "testId", "language", "pages", "showButtonPreviousPage", "remoteService"),
    *("bufferSize", "stopOnErrors"),
}


@dataclass
class Conversion:
    keys: dict[str, Any]
    listening: list[ImportedPart] = field(default_factory=list)


def convert(config: Any, name: str, notes: Notes) -> Conversion:
    """`name` serves as the slug, if the test has no id."""
    if not isinstance(config, dict) or not isinstance(config.get("pages"), list):
        raise InputError("it lists no `pages`. Give a test's YAML file from webMUSHRA's `configs`.")
    root = read_pages(config["pages"], notes)
    tasks = {page: task_of(page) for page in pages_in(root) if page.plays}
    if not tasks:
        raise InputError("none of its pages plays a trial. Add a `mushra` page, for instance.")
    outline = Outline(root, tasks)
    study = Conversion(_settings(config, name, notes))
    if outline.is_balanced:
        study.keys["part_order"] = "balanced"
    stages = _take_opening(outline.stages, study.keys, notes)
    _add_parts(stages, tasks, study)
    if len(study.keys["parts"]) > MOST_PARTS:
        raise InputError(
            f"it would make {len(study.keys['parts'])} parts, and a study may have {MOST_PARTS}. "
            "Give pages that ask the same question the same `content`, so that they share a part."
        )
    _note_divided(study.listening, tasks, notes)
    return study


def _settings(config: dict[str, Any], name: str, notes: Notes) -> dict[str, Any]:
    for key in sorted(config.keys() - _KEYS):
        notes.add(f"`{key}` is not carried over.")
    if config.get("showButtonPreviousPage"):
        notes.add("Listeners cannot go back to an earlier page.")
    if as_text(config.get("remoteService")) not in ("", "service/write.php"):
        notes.add("Answers are stored by Earmark, and are not sent to `remoteService`.")
    notes.add("Read the texts through: they may speak of webMUSHRA's buttons.")
    language = as_text(config.get("language")) or "en"
    if language not in LANGUAGES:
        notes.add(f"Earmark lacks the language '{language}', so its buttons are in English.")
    return {
        "slug": as_name(as_text(config.get("testId")), as_name(name, "webmushra")),
        "title": as_text(config.get("testname")),
        "language": language if language in LANGUAGES else "en",
        "stimuli": "stimuli.csv",
        # As in webMUSHRA, files are played as they are, nobody is excluded and nobody is stopped.
        "loudness": "keep",
        "screening": False,
        "breaks": {"minutes": None},
    }


def _take_opening(stages: Block, keys: dict[str, Any], notes: Notes) -> Block:
    """Puts the welcome and the consent into `keys`, and returns the rest."""
    kinds = [stage.type if isinstance(stage, Page) else "trials" for stage in stages]
    consents = [one for one in stages if isinstance(one, Page) and one.type == "consent"]
    # What was read before the consent must still be.
    is_early = consents and "trials" not in kinds[: kinds.index("consent")]
    before = stages[: kinds.index("consent") if is_early else 1]
    welcomes = [one for one in before if isinstance(one, Page) and one.type == "generic"]
    for key, pages in (("welcome", welcomes), ("consent", consents)):
        keys[key] = "\n\n".join(headed(page.name, page.content.markdown) for page in pages)
    if not consents:
        notes.add("Listeners are asked to agree to Earmark's standard consent text first.")
    for page in consents:
        page.note(
            "Earmark stores each answer at once, and webMUSHRA stored them only at the end. See "
            "that the consent text is still true.",
            is_grave=True,
        )
        if page.keys.get("mustConsent") is not True:
            page.note("Listeners cannot go on without consenting.")
        if "trials" in kinds[: stages.index(page)]:
            page.note("Consent is asked for on the first page.")
    return [stage for stage in stages if stage not in (*welcomes, *consents)]


def _add_parts(stages: Block, tasks: dict[Page, Task], study: Conversion) -> None:
    names: set[str] = set()
    questions: set[str] = set()
    parts, words = [], dict[str, str]()
    for stage in stages:
        if isinstance(stage, Section):
            first, *others = pages_in(stage.pages)
            paradigm = tasks[first].paradigm
            usual = "training" if tasks[first].is_training else paradigm
            name = unique(usual if others else as_name(first.id, usual), names)
            study.listening.append(listening_part(name, stage, tasks))
            parts.append(study.listening[-1].keys)
            continue
        part = text_part(stage)
        if stage.type == "finish":
            part, last = ending(stage, questions)
            words |= last
        elif stage.type == "volume" and (own := volume_words(stage)) and "sound" not in words:
            part, words = {}, words | own
        if part:
            parts.append({"name": unique(as_name(stage.id, "page"), names)} | _filled(part))
    study.keys = _filled(study.keys | {"words": _filled(words), "parts": parts})


def _filled(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value not in ("", {})}


def _note_divided(parts: list[ImportedPart], tasks: dict[Page, Task], notes: Notes) -> None:
    tests = [part.keys for part in parts if not tasks[part.clips[0].page].is_training]
    for paradigm, number in Counter(keys["paradigm"] for keys in tests).items():
        if number > 1:
            names = listing((keys["name"] for keys in tests if keys["paradigm"] == paradigm), 6)
            notes.add(
                f"There are {number} {paradigm} parts, and each is analyzed by itself: {names}. "
                "Only neighboring pages with the same text and settings share a part.",
                is_grave=True,
            )
