"""A page to read: instructions, or a break."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.types.answers import Answer, Row
from earmark_experiments.protocol.types.prose import render_prose
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Prose, Wording
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.trial import Trial


class Text(Part):
    """A page to read, such as instructions or a break."""

    paradigm: Literal["text"] = "text"
    title: Wording = ""
    """What is the page's heading?"""
    text: Prose = ""
    """What does the page say? You can use Markdown, such as **bold**."""

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        return [
            f"They will read the page “{self.title}”." if self.title else "They will read a page."
        ]

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        if not (self.title or self.text or self.instructions):
            text = "Listeners will get an empty page. Write its text, or remove it."
            yield Remark("empty-page", text, ("text",))

    def display(self) -> dict[str, Any]:
        return {"title": self.title, "text": render_prose(self.text)}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        """Any answer says that the page was read."""
        return {"answer": None}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        return {"answer": None}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        return iter(())
