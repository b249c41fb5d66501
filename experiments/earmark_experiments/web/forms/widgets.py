"""The controls for single values. `containers` has those that hold others."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.datastructures import MultiValueDict
from pydantic_core import PydanticUndefined

from earmark_experiments.apps.studies.storage import copy_upload
from earmark_experiments.protocol.planning.design_offers import DesignOffer, design_offers
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.help_text import label_of
from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.protocol.types.schema import Mark

#: No value: the key is left out, and takes its default.
ABSENT: Any = PydanticUndefined


@dataclass(frozen=True)
class Sheet:
    """What all the widgets of one form share."""

    #: The study's attributes, each with its values.
    attributes: Mapping[str, Sequence[str]]
    sent: MultiValueDict[str, Any] = field(default_factory=MultiValueDict)
    files: MultiValueDict[str, Any] = field(default_factory=MultiValueDict)
    #: Where uploads are put, for the schema to read.
    folder: Folder | None = None
    #: The listeners' language, in which presets are filled in.
    language: str = "en"
    #: The player's words in that language, which stand in for texts that are left empty.
    words: Mapping[str, str] = field(default_factory=dict)
    #: The designs for a paradigm, given the part's filter.
    designs: Callable[[Any, Any], Sequence[DesignOffer]] = lambda part, _: design_offers(part, [])

    @property
    def action(self) -> str:
        """Such as `add labels`: a button that changes the form without saving it."""
        return str(self.sent.get("do", ""))

    def unsent(self) -> "Sheet":
        return Sheet(self.attributes)


@dataclass(frozen=True)
class Slot:
    """One field of the form, with what the schema and the stored study say about it."""

    sheet: Sheet
    name: str
    initial: Any = ABSENT
    default: Any = ABSENT
    label: str = ""
    help: str = ""
    #: The label of what holds it.
    above: str = ""
    #: What to call its fixed values.
    words: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[Any] = ()
    marks: frozenset[Mark] = frozenset()
    required: bool = False
    nullable: bool = False
    locked: bool = False

    @property
    def title(self) -> str:
        """What to call it where it has no label of its own."""
        return self.label or self.above

    def worded(self, values: Iterable[str]) -> dict[str, str]:
        return {value: self.words.get(value, label_of(value)) for value in values}

    @property
    def sent(self) -> list[str] | None:
        """None if the form as it was sent had no such control."""
        there = self.name in self.sheet.sent and not self.locked
        return self.sheet.sent.getlist(self.name) if there else None

    @property
    def start(self) -> Any:
        """What to show at first."""
        value = self.default if self.initial is ABSENT else self.initial
        return None if value is ABSENT else value

    @property
    def empty(self) -> Any:
        """What a blank control stands for."""
        return None if self.nullable and self.default is not None else ABSENT


class Widget:
    template: str

    def __init__(self, slot: Slot) -> None:
        self.slot = slot
        self.errors: list[str] = []

    def value(self) -> Any:
        """As a study file would hold it. The schema converts and checks it."""
        return self.slot.initial if self.slot.locked else self.entered()

    def entered(self) -> Any:
        raise NotImplementedError

    def blame(self, location: Location, message: str) -> None:
        """Show a fault at the innermost widget that its location leads to."""
        self.errors.append(message)

    def is_blamed(self) -> bool:
        return any(widget.errors for widget in self.walk())

    def children(self) -> Iterable["Widget"]:
        return ()

    def walk(self) -> Iterator["Widget"]:
        yield self
        for child in self.children():
            yield from child.walk()


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value is ABSENT else str(value)


class Entry(Widget):
    """A `kind` of `text`, `number`, `prose`, or `name`, for which the study's names are offered."""

    template = "entry"

    def __init__(self, slot: Slot, kind: str) -> None:
        super().__init__(slot)
        self.kind = kind
        self.text = slot.sent[-1].replace("\r\n", "\n") if slot.sent else as_text(slot.initial)
        self.placeholder = "" if slot.nullable else as_text(slot.default)
        if slot.nullable and not slot.sent:
            self.text = as_text(slot.start)

    def entered(self) -> Any:
        return self.text if self.text.strip() else self.slot.empty


class Standard(Entry):
    """Shows the standard text while it has none, and stores none while that is untouched."""

    def __init__(self, slot: Slot, standard: str) -> None:
        super().__init__(slot, "prose")
        # The form says what it showed, since the language may have changed in the meantime.
        shown = slot.sheet.sent.get(f"{slot.name}:standard", "").replace("\r\n", "\n")
        self.standard = standard if self.text.strip() in ("", shown.strip()) else ""
        self.text = self.standard or self.text

    def entered(self) -> Any:
        return "" if self.standard else self.text


class Upload(Widget):
    template = "upload"

    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self.file = None if slot.locked else slot.sheet.files.get(slot.name)

    def entered(self) -> Any:
        if self.file and (folder := self.slot.sheet.folder):
            return copy_upload(self.file, folder.path).name
        return self.slot.initial


class Flag(Widget):
    template = "flag"

    def __init__(self, slot: Slot, *, redraws: bool = False) -> None:
        super().__init__(slot)
        self.redraws = redraws
        self.on = "on" in slot.sent if slot.sent else as_text(slot.start).lower() == "true"

    def entered(self) -> bool:
        return self.on


class Choice(Widget):
    template = "choice"

    def __init__(self, slot: Slot, options: Mapping[str, str], *, redraws: bool = False) -> None:
        super().__init__(slot)
        self.chosen = slot.sent[-1] if slot.sent else as_text(slot.start)
        self.redraws = redraws
        nothing = "None" if Mark.ATTRIBUTE in slot.marks else "The default"
        nothing = slot.words.get("nothing", nothing) if slot.nullable else "Choose…"
        blank = {"": nothing} if slot.nullable or not self.chosen else {}
        self.options = blank | dict(options)
        self.options.setdefault(self.chosen, f"{self.chosen} (not in this study)")
        self.listed = self.options.items()

    def entered(self) -> Any:
        return self.chosen or self.slot.empty


class Several(Widget):
    template = "several"

    def __init__(self, slot: Slot, options: Iterable[str]) -> None:
        super().__init__(slot)
        start = slot.start if isinstance(slot.start, list | tuple) else [slot.start]
        chosen = [text for text in map(as_text, slot.sent or start) if text]
        # The chosen come first, since their order can matter.
        self.options = dict.fromkeys(chosen, True)
        self.options |= {option: False for option in options if option not in self.options}
        self.listed = [(one, slot.words.get(one, one), on) for one, on in self.options.items()]

    def entered(self) -> list[str]:
        return [option for option, is_chosen in self.options.items() if is_chosen]
