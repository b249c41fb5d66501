"""A draft's default questions and preset labels follow it into another language."""

from collections.abc import Iterable, Sequence
from typing import Any

from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.paradigms.scales import PRESETS, question_of
from earmark_experiments.protocol.study import Protocol
from earmark_frontend.translation import translate


def with_defaults_translated(protocol: Protocol, before: str) -> dict[str, Any]:
    """Its keys. A stored protocol spells its presets out, so they are known by their text alone.

    What the experimenter wrote stays, as does a whole scale in which they changed one label.
    """

    def carried(texts: Sequence[str], defaults: Iterable[Sequence[str]]) -> Sequence[str]:
        for english in defaults:
            if list(texts) == [translate(text, before) for text in english]:
                return [translate(text, protocol.language) for text in english]
        return texts

    scales = [labels for _, labels in PRESETS.values()]
    keys = protocol.model_dump(mode="json")
    for part, own in zip(protocol.parts, keys["parts"], strict=True):
        if not isinstance(part, ListeningPart):
            continue
        questions = [part.default_question(own), *map(question_of, PRESETS)]
        for asked in (own, *own.get("scales", ())):
            (asked["question"],) = carried([asked["question"]], ([one] for one in questions))
            points = asked.get("scale", ())
            labels = carried([point["label"] for point in points], scales)
            for point, label in zip(points, labels, strict=True):
                point["label"] = label
        if "bands" in own:
            own["bands"] = carried(own["bands"], scales)
    return keys
