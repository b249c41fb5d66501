"""A page to read: instructions, or a break."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.types.answers import Answer, Row
from earmark_experiments.protocol.types.prose import render_prose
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

    def display(self) -> dict[str, Any]:
        return {"title": self.title, "text": render_prose(self.text)}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        """Any answer says that the page was read."""
        return {"answer": None}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        return {"answer": None}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        return iter(())
