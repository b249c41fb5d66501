"""The rules that need everyone's answers. They run when a round or the study ends."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from earmark_experiments.protocol.paradigms.capabilities import HasOwnRules
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.screening.agreement import disagreeing
from earmark_experiments.protocol.screening.flags import Answered, Flag, raised, raised_by_part
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.answers import MISSED, Answer
from earmark_experiments.protocol.types.remembering import remembering
from earmark_experiments.protocol.types.trial import Trial

Panel = dict[int, list[tuple[Trial, Answer]]]


def screen_together(
    protocol: Protocol, finishers: Mapping[int, Iterable[Answered]], excluded: Collection[int]
) -> Iterator[tuple[int, Flag]]:
    """Of one group and round. Each flag comes with its listener."""
    panels: dict[str, Panel] = defaultdict(lambda: defaultdict(list))
    for who, answered in finishers.items():
        for step, answer in answered:
            if step.trial.role == "test" and answer != MISSED:
                panels[step.part][who].append((step.trial, answer))
    for name, part in protocol.listening_parts.items():
        kept = {who: own for who, own in panels[name].items() if who not in excluded}
        for who, text in (
            _disagreeing(part, kept) if protocol.screening.disagreeing != "ignore" else ()
        ):
            yield from ((who, flag) for flag in raised(protocol.screening, "disagreeing", [text]))
        # The excluded count here, or each run would judge the rest by a stricter panel.
        broken = part.broken_among(panels[name]) if isinstance(part, HasOwnRules) else {}
        for who, rules in broken.items():
            yield from ((who, flag) for flag in raised_by_part(protocol.screening, name, rules))


def _disagreeing(part: ListeningPart, panel: Panel) -> Iterator[tuple[int, str]]:
    judgments = remembering(part.judgments)
    judged = {who: [j for pair in own for j in judgments(*pair)] for who, own in panel.items()}
    for who, (figure, usual) in disagreeing(judged).items():
        figures = f"r = {figure:.2f}, usually {usual:.2f}"
        yield who, f"agreed poorly with the others in '{part.name}' ({figures})"
