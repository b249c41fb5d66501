"""A configuration's pages, in their groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.webmushra.markup import Markup, converted
from earmark_experiments.protocol.webmushra.notes import Notes

MOST_PAGES = 2_000
_PLAYER = ("stimuli", "showWaveform")
_LIKERT = (*_PLAYER, "response", "mustRate", "mustPlayback")
#: Each type of page, with the keys that are carried over or have a note of their own.
_KEYS = {
    "generic": (),
    "consent": ("mustConsent",),
    "volume": ("stimulus", "defaultVolume"),
    "mushra": (
        *(*_PLAYER, "reference", "enableLooping", "createAnchor35", "createAnchor70"),
        *("randomize", "showConditionNames", "switchBack", "strict"),
    ),
    "paired_comparison": (*_PLAYER, "reference", "enableLooping", "unforced"),
    "likert_single_stimulus": (*_LIKERT, "maxStimuli", "randomize"),
    "likert_multi_stimulus": _LIKERT,
    "finish": ("questionnaire", "popupContent", "showResults", "writeResults", "showErrors"),
}


@dataclass(frozen=True, eq=False)
class Page:
    type: str
    #: Its own, or one made for it. No two pages have the same.
    id: str
    keys: dict[str, Any]
    notes: Notes

    @property
    def plays(self) -> bool:
        return "stimuli" in _KEYS[self.type]

    @property
    def name(self) -> str:
        return self.markup(self.keys.get("name")).plain

    @property
    def content(self) -> Markup:
        return self.markup(self.keys.get("content"))

    def markup(self, html: Any) -> Markup:
        with naming(f"page {self.id}"):
            found = converted(as_text(html))
        for what in found.lost:
            self.note(f"The text's {what} are left out.")
        return found

    def is_on(self, key: str) -> bool:
        """As JavaScript has it, for which any word is true."""
        value = self.keys.get(key)
        if isinstance(value, str) and value.lower() in ("no", "off", "false", "none"):
            self.note(f"`{key}: {value}` counts as true, as it did in webMUSHRA.")
        return bool(value) and value != "0"

    def note(self, text: str, *, is_grave: bool = False) -> None:
        self.notes.add(text, self.id, is_grave=is_grave)

    def fault(self, text: str) -> InputError:
        return InputError(f"page {self.id}: {text}")


@dataclass(frozen=True, eq=False)
class Group:
    is_random: bool
    members: tuple["Page | Group", ...]


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError("a list or keys stand where text belongs. Put quotes round the text.")
    return str(value).lower() if isinstance(value, bool) else (value or "").strip()


def unique(name: str, taken: set[str]) -> str:
    """The name, numbered if it is among those `taken` in any letter case. It is then taken."""
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    found = next(one for one in names if one.casefold() not in taken)
    taken.add(found.casefold())
    return found


def pages_in(node: Page | Group) -> Iterator[Page]:
    if isinstance(node, Page):
        yield node
    else:
        for member in node.members:
            yield from pages_in(member)


def group_of(members: list[Page | Group], *, is_random: bool) -> Page | Group:
    return members[0] if len(members) == 1 else Group(is_random, tuple(members))


def read_pages(entries: list[Any], notes: Notes) -> Page | Group:
    ids: set[str] = set()
    lacking: dict[str, list[str]] = {}

    def read(entry: Any) -> Page | Group:
        if isinstance(entry, list):
            is_random = entry[:1] == ["random"]
            members = [read(one) for one in entry[is_random:] if one not in (None, [], ["random"])]
            return group_of(members, is_random=is_random)
        if not isinstance(entry, dict):
            raise InputError(
                f"'{str(entry)[:50]}' stands among the pages, and is no page. Only `random` may, "
                "as the first entry of a list. Remove it, or move it there."
            )
        if len(ids) == MOST_PAGES:
            raise InputError(f"it has over {MOST_PAGES:,} pages. Divide the test.")
        kind = as_text(entry.get("type"))
        page = Page(
            kind, unique(as_text(entry.get("id"))[:200] or kind or "page", ids), entry, notes
        )
        if kind not in _KEYS:
            lacking.setdefault(kind, []).append(page.id)
        for key in sorted(entry.keys() - {"type", "id", "name", "content", *_KEYS.get(kind, ())}):
            page.note(f"`{key}` is not carried over.", is_grave=True)
        return page

    root = read(entries)
    if lacking:
        faults = [
            f"Earmark has no page of the type `{kind}` ({listing(pages, 4)})."
            if kind
            else f"No `type` is given for {listing(pages, 4)}."
            for kind, pages in lacking.items()
        ]
        cure = f"Remove such pages, or give them one of these types: {listing(_KEYS)}."
        raise InputError(" ".join([*faults, cure]))
    return root
