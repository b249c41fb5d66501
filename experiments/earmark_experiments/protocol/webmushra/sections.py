"""Divides the pages into what become parts, and keeps their order as far as a study can."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from earmark_experiments.protocol.webmushra.pages import Group, Page, group_of, pages_in
from earmark_experiments.protocol.webmushra.tasks import Task

_COUNTED = "trial|item|page|sample|question|sentence|utterance|excerpt|clip|test|set"
_OF = r" ?(?:/|of|out of) ?\d+\b"
#: As a heading of its own, within a sentence, and without its noun.
_COUNTER = re.compile(
    rf"(?i)^(?:{_COUNTED}) #?\d+(?:{_OF})?(?:[.:]\s|[.:]?$)"
    rf"|\b({_COUNTED}) #?\d+\b(?:{_OF})?"
    rf"| ?\(?\b\d+{_OF}\)?"
)
#: So many rating pages, each with other clips and a text of its own, are taken as one test.
_LEAST_CAPTIONED = 3


@dataclass(frozen=True)
class Section:
    """Pages that play clips and ask the same, which become one part."""

    asks: Hashable
    pages: Page | Group
    #: Whether each page has its own text, which is shown with its clips.
    is_captioned: bool
    #: Pages to read that change places with it.
    lead: tuple[Page, ...] = ()


Block = list[Page | Section]


def without_counters(text: str) -> str:
    """Without such numbers as in "Trial 3 of 12", which Earmark's progress bar replaces."""
    return _COUNTER.sub(lambda found: found[1] or "", text).strip()


class Outline:
    def __init__(self, root: Page | Group, tasks: Mapping[Page, Task]) -> None:
        self._tasks, self._captioned, self._named = tasks, _captioned(tasks), _named(tasks)
        #: The random groups that hold more than one part, each as the blocks that it shuffles.
        self._mixed: list[list[Block]] = []
        self.stages = self._block(root)
        self.is_balanced = self._can_be_balanced()
        if self.is_balanced:
            self._fold_leads(self._mixed[0])
        for blocks in self._mixed:
            for page in (page for block in blocks for page in _pages_of(block)):
                page.note(
                    "They differ in their task or text, so they make several parts. Each "
                    "listener gets one part after another, in a counterbalanced order."
                    if self.is_balanced
                    else "The order is no longer random between pages that differ in their task "
                    "or text. They make several parts, which everyone gets in the same order.",
                    is_grave=True,
                )

    def _block(self, node: Page | Group) -> Block:
        if isinstance(node, Page):
            return [self._section(node) if node.plays else node]
        blocks = [self._block(member) for member in node.members]
        if not node.is_random:
            return _joined([stage for block in blocks for stage in block])
        alike: dict[Hashable, list[Block]] = defaultdict(list)
        for number, block in enumerate(blocks):
            is_alone = len(block) == 1 and isinstance(block[0], Section)
            alike[getattr(block[0], "asks", None) if is_alone else number].append(block)
        blocks = [_pooled(own) for own in alike.values()]
        if len(blocks) > 1:
            self._mixed.append(blocks)
        return [stage for block in blocks for stage in block]

    def _section(self, page: Page) -> Section:
        task, is_captioned = self._tasks[page], page in self._captioned
        text = None if is_captioned else without_counters(page.content.plain)
        return Section(
            (repr(task.keys), task.is_training, text, self._named.get(page)), page, is_captioned
        )

    def _can_be_balanced(self) -> bool:
        """`part_order` moves every part that plays clips, and no other."""
        if len(self._mixed) != 1:
            return False
        blocks = self._mixed[0]
        leads = [stage for block in blocks for stage in block[:-1]]
        sections = [stage for stage in self.stages if isinstance(stage, Section)]
        return [block[-1] for block in blocks] == sections and all(
            isinstance(page, Page) and page.type == "generic" for page in leads
        )

    def _fold_leads(self, blocks: list[Block]) -> None:
        for *lead, section in blocks:
            assert isinstance(section, Section)
            end = self.stages.index(section) + 1
            folded = replace(section, lead=tuple(_pages_of(lead)))
            self.stages[end - 1 - len(lead) : end] = [folded]


def _pages_of(block: Block) -> list[Page]:
    return [p for one in block for p in pages_in(one.pages if isinstance(one, Section) else one)]


def _pooled(blocks: list[Block]) -> Block:
    sections = [stage for block in blocks for stage in block if isinstance(stage, Section)]
    if len(blocks) == 1:
        return blocks[0]
    return [replace(sections[0], pages=group_of([one.pages for one in sections], is_random=True))]


def _joined(stages: Block) -> Block:
    """Neighbors that ask the same become one section, in their order."""
    joined: Block = []
    for stage in stages:
        last = joined[-1] if joined else None
        if isinstance(stage, Section) and isinstance(last, Section) and stage.asks == last.asks:
            earlier = last.pages
            members = (
                earlier.members if isinstance(earlier, Group) and not earlier.is_random else ()
            )
            joined[-1] = replace(last, pages=Group(False, (*(members or [earlier]), stage.pages)))
        else:
            joined.append(stage)
    return joined


def _named(tasks: Mapping[Page, Task]) -> dict[Page, str]:
    """Where the same clips come again under another name, the name tells what is asked."""
    names = {page: re.sub(r"\d+", "", page.name) for page in tasks}
    by_clips: dict[frozenset[str], set[str]] = defaultdict(set)
    for page, task in tasks.items():
        if not task.is_training:
            by_clips[frozenset(task.paths.values())].add(names[page])
    telling = {name for own in by_clips.values() if len(own) > 1 for name in own}
    return {page: name for page, name in names.items() if name in telling}


def _captioned(tasks: Mapping[Page, Task]) -> set[Page]:
    """Pages whose texts are about their clips. Different questions would share their clips."""
    by_scale: dict[str, list[Task]] = defaultdict(list)
    for task in tasks.values():
        if task.paradigm == "rating" and not task.is_training:
            by_scale[repr(task.keys)].append(task)
    found: set[Page] = set()
    for own in by_scale.values():
        texts = {without_counters(task.page.content.plain) for task in own}
        uses = Counter(path for task in own for path in set(task.paths.values()))
        if len(texts) >= _LEAST_CAPTIONED and 2 * len(texts) > len(own) and all(texts):
            found |= {task.page for task in own} if max(uses.values()) == 1 else set()
    return found
