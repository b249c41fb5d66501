"""Turns a section of pages into a part, with its clips and any lists of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from earmark_analysis.scoring.mushra_rules import REFERENCE
from earmark_experiments.protocol.webmushra.orders import PageTrial, drawn_lists
from earmark_experiments.protocol.webmushra.other_pages import headed
from earmark_experiments.protocol.webmushra.pages import Group, Page, pages_in
from earmark_experiments.protocol.webmushra.sections import Section, without_counters
from earmark_experiments.protocol.webmushra.tasks import Task

#: More names than this, each with one clip, are more likely those of clips than of systems.
_MOST_LONE_SYSTEMS = 8
#: It is a heading, and a longer one would push the trial off the screen.
_LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Clip:
    page: Page
    condition: str
    path: str
    attributes: dict[str, str]


@dataclass(frozen=True)
class ImportedPart:
    keys: dict[str, Any]
    clips: list[Clip]
    #: Empty where one of Earmark's designs deals them.
    lists: list[list[PageTrial]]


def listening_part(name: str, section: Section, tasks: Mapping[Page, Task]) -> ImportedPart:
    own = [tasks[page] for page in pages_in(section.pages)]
    keys: dict[str, Any] = {"name": name, "paradigm": own[0].paradigm, **_texts(section, own)}
    keys |= {"where": {"section": name}, **own[0].keys}
    if own[0].paradigm == "mushra":
        keys["reference"] = {"where": {"section": name, "system": REFERENCE}}
    if own[0].is_training:
        _note(own, "As training, it is a part of its own, whose answers are reported apart.")
        keys |= {"screen_reference": False, "screen_anchor": False} if "reference" in keys else {}
    clips = _clips(name, section, own)
    if design := _design(section.pages, own):
        return ImportedPart(keys | {"design": design}, clips, [])
    lists = drawn_lists(section.pages, tasks, name)
    if len(lists) > 1:
        _note(
            own, f"What is random was drawn {len(lists)} times. Listeners take the draws in turn."
        )
    design = {"type": "listed", "file": f"trials-{name}.csv"}
    return ImportedPart(keys | {"design": design}, clips, lists)


def _note(tasks: Sequence[Task], text: str, is_grave: bool = False) -> None:
    for task in tasks:
        task.page.note(text, is_grave=is_grave)


def _design(pages: Page | Group, tasks: Sequence[Task]) -> dict[str, Any]:
    """One of Earmark's, if it gives the same trials and shuffles the same things."""
    first = tasks[0]
    is_free = isinstance(pages, Page) or (pages.is_random and len(pages.members) == len(tasks))
    if not is_free or not all(task.is_shuffled for task in tasks) or first.paradigm == "abx":
        return {}
    if first.paradigm == "mushra":
        is_crossed = all(task.paths.keys() == first.paths.keys() for task in tasks)
        design = {"type": "side-by-side", "condition": "system", "item": "sentence"}
        return design if is_crossed else {}
    if len(tasks) == 1 and first.share < len(first.paths):
        return {"type": "every", "per_listener": first.share}
    return {"type": "every"} if len(tasks) == 1 or all(len(t.paths) == 1 for t in tasks) else {}


def _texts(section: Section, tasks: Sequence[Task]) -> dict[str, str]:
    first = tasks[0].page
    names = {without_counters(task.page.name) for task in tasks}
    name = min(names) if len(names) == 1 else ""
    if len(names) > 1:
        _note(tasks, "The pages' names are not shown. They are kept as the attribute `page_name`.")
    markdown, plain = first.content.markdown, first.content.plain
    if section.is_captioned:
        _note(tasks, "Each page's text is shown with its clips, and the answers are pooled.")
        markdown = plain = ""
    elif len({task.page.content.plain for task in tasks}) > 1:
        _note(tasks, "The page numbers in the text are left out. A progress bar takes their place.")
        markdown, plain = without_counters(markdown), without_counters(plain)
    lead = [headed(page.name, page.content.markdown) for page in section.lead]
    texts = {
        "instructions": "\n\n".join(filter(None, [*lead, markdown and headed(name, markdown)]))
    }
    if tasks[0].paradigm == "abx":
        _note(tasks if plain else [], "The text is shown once, before the first trial.")
    elif len(plain) > _LONGEST_QUESTION:
        _note(tasks, "The text is too long for every trial, and is shown once, before the first.")
        texts["question"] = name
    else:
        texts["question"] = plain or name
    if tasks[0].paradigm != "abx" and not texts["question"]:
        _note(tasks, "Earmark's usual question stands above each trial. See that it fits.")
    texts["show_text"] = "text" * section.is_captioned
    return {key: text for key, text in texts.items() if text}


def _clips(name: str, section: Section, tasks: Sequence[Task]) -> list[Clip]:
    spellings: dict[str, str] = {}
    names = {without_counters(task.page.name) for task in tasks}
    clips = []
    for task in tasks:
        page = task.page
        for condition, path in task.paths.items():
            system = spellings.setdefault(condition.casefold(), condition)
            if system != condition:
                page.note(f"The condition '{condition}' is taken to be '{system}'.")
            cells = {"section": name, "system": system, "sentence": page.id}
            cells["page_name"] = page.name * (len(names) > 1)
            cells["text"] = page.content.plain * section.is_captioned
            clips.append(Clip(page, condition, path, cells))
    rated = [clip for clip in clips if clip.condition != REFERENCE]
    systems = {clip.attributes["system"] for clip in rated}
    cure = "To compare systems, correct the attributes `system` and `sentence`."
    is_rating = tasks[0].paradigm == "rating"
    if len(systems) == len(rated) > _MOST_LONE_SYSTEMS and (is_rating or len(tasks) > 1):
        text = f"Every clip has a name of its own, and so counts as a system. {cure}"
        _note(tasks, text, is_grave=True)
    elif len(systems) == 1 < len(rated) and is_rating:
        _note(
            tasks, f"All the clips have one name, and so count as one system. {cure}", is_grave=True
        )
    return clips
