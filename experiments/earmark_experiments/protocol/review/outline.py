"""What a listener will get, from the link to the last page."""

from collections.abc import Iterator
from dataclasses import dataclass

from earmark_analysis.document.wording import count, joined
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.planning.stopping import foretell_looks
from earmark_experiments.protocol.study.recruitment import RANDOM, Ending
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.protocol.types.trial import PlannedList


@dataclass(frozen=True)
class Stage:
    title: str
    text: str
    #: The keys that decide it.
    location: Location


def outline(protocol: Protocol, plan: Plan) -> list[Stage]:
    """Each part is told as the first list that holds it has it."""
    lists = list(plan.lists(1))
    stages = [Stage("Arriving", " ".join(_arriving(protocol, plan)), ("welcome",))]
    for index, part in enumerate(protocol.parts):
        heard = {one.group: own for one in lists if (own := one.trials_of(part.name))}
        if not heard:
            continue
        sentences = ["They will read your instructions."] * bool(part.instructions)
        sentences += part.outline(next(iter(heard.values())))
        if len(heard) < len(lists):
            sentences.insert(0, f"This part will be only for {joined(heard)}.")
        if len(set(map(len, heard.values()))) > 1:
            sizes = (f"{len(trials):,} for {group}" for group, trials in heard.items())
            sentences.append(f"The number of trials will differ by group: {joined(sizes)}.")
        if isinstance(part, ListeningPart) and protocol.part_order == "balanced":
            sentences.append("This part's place will vary between listeners.")
        stages.append(Stage(part.name, " ".join(sentences), ("parts", index)))
    return [*stages, Stage("Leaving", " ".join(_leaving(protocol, lists)), ("completion",))]


def _arriving(protocol: Protocol, plan: Plan) -> Iterator[str]:
    if protocol.invited_only:
        yield "Only people with a personal invitation will be admitted."
    elif protocol.needs_participant:
        yield "Listeners will need a participant id in their link."
    else:
        yield "Anyone with the link will be admitted."
    if protocol.only_after:
        yield f"They must have finished {joined(protocol.only_after)}, under the same id or name."
    welcome = "your welcome" if protocol.welcome else "the standard welcome"
    consent = "your consent text" if protocol.consent.strip() else "the standard consent text"
    yield f"They will read {welcome}, and agree to {consent}."
    if len(plan.groups) > 1:
        yield f"Each will join one of {len(plan.groups)} groups: {joined(plan.groups)}."
    if rounds := protocol.rounds:
        yield f"This is the first of {rounds.count} rounds, each of which will have new listeners."
    yield from foretell_looks(protocol, plan)


def _given(ending: Ending) -> str:
    code = "a code of their own" if RANDOM in (ending.code or "") else f"the code {ending.code}"
    host = (ending.url or "//").split("/")[2]
    return " and ".join([f"given {code}"] * bool(ending.code) + [f"sent to {host}"] * bool(host))


def _leaving(protocol: Protocol, lists: list[PlannedList]) -> Iterator[str]:
    finished, screened_out = (
        protocol.completion.ending(name, protocol.panel) for name in ("finished", "screened_out")
    )
    yield f"They will be {_given(finished) or 'thanked'}."
    if _given(screened_out) and protocol.screening_parts:
        yield f"Whoever is screened out will be {_given(screened_out)}."
    rules, checks = protocol.screening, min(one.checks for one in lists)
    if checks and rules.checks == "exclude" and rules.most_failed < 1:
        yield (
            f"Whoever fails {rules.fewest_failures(checks)} of {count(checks, 'check')} will be "
            "excluded."
        )
    if rules.too_fast == "exclude":
        yield "Whoever finishes sooner than the clips take to play will be excluded."
    yield "The list of someone who drops out or is excluded will go to the next arrival."
