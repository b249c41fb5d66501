"""What looks unintended in a study. Each part adds remarks of its own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark_analysis.document.wording import count, joined
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener, HasExamples
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.duration import list_seconds
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.planning.stopping import lists_at_looks
from earmark_experiments.protocol.review.lookalikes import lookalike_values
from earmark_experiments.protocol.study.recruitment import RANDOM
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus, matches
from earmark_experiments.protocol.types.trial import PlannedList

LONG_MINUTES = 60


def remarks(protocol: Protocol, stimuli: Sequence[Stimulus], plan: Plan) -> list[Remark]:
    """They rest on the first list of each group, and so cost the same for any number of lists."""
    stock, lists = Stock(protocol, stimuli), list(plan.lists(1))
    return [
        *_undescribed_clips(stock),
        *lookalike_values(stimuli),
        *_unplayed_clips(protocol, stock, lists),
        *_of_parts(protocol, stock, lists),
        *_misplaced_parts(protocol),
        *_strict_checks(protocol, lists),
        *_of_settings(protocol, plan, lists),
    ]


def _undescribed_clips(stock: Stock) -> Iterator[Remark]:
    played = {clip.file: clip for part in stock.parts for clip in stock.of_part(part)}
    if bare := [file for file, clip in played.items() if clip.is_bare]:
        yield Remark(
            "clips-without-attributes",
            f"{count(len(bare), 'clip has', 'clips have')} no attributes: {joined(bare)}. Their "
            "answers cannot be sorted by system, speaker or anything else. Give them attributes, "
            "from their names or from a table.",
        )


def _unplayed_clips(protocol: Protocol, stock: Stock, lists: list[PlannedList]) -> Iterator[Remark]:
    # Lists that were written out by hand may play any clip, in any list.
    if any(part.design.verbatim for part in stock.parts):
        return
    played = {clip for one in lists for step in one.steps for clip in step.trial.stimuli}
    for part in stock.parts:
        played.update(clip for own in stock.materials(part).values() for clip in own.stimuli)
        if rule := part.reference:
            usable = (clip for clip in stock.stimuli if clip.role in ("test", "reference"))
            played.update(clip for clip in usable if matches(clip, rule.where))
    for showing in protocol.parts_with(HasExamples):
        played.update(showing.examples(stock.stimuli))
    for role in dict.fromkeys(clip.role for clip in stock.stimuli if clip.role != UNUSED):
        if idle := [
            clip.file for clip in stock.stimuli if clip.role == role and clip not in played
        ]:
            yield Remark(
                "unplayed-clips",
                f"No part will play {count(len(idle), f'{role} clip')}: {joined(idle)}. "
                "Give such clips to a part, or remove them.",
            )


def _of_parts(protocol: Protocol, stock: Stock, lists: list[PlannedList]) -> Iterator[Remark]:
    words = protocol.player_words()
    for index, part in enumerate(protocol.parts):
        trials = [trial for one in lists for trial in one.trials_of(part.name)]
        clips = stock.of_part(part) if isinstance(part, ListeningPart) else []
        for own in part.remarks(DealtPart(trials, clips, stock.stimuli, words)):
            location = ("parts", index, *own.location) if own.location else ()
            yield replace(own, text=f"Part {part.name}: {own.text}", location=location)


def _misplaced_parts(protocol: Protocol) -> Iterator[Remark]:
    listened = ""
    first_with: dict[str, str] = {}
    for part in protocol.parts:
        twin = first_with.setdefault(part.model_dump_json(exclude={"name"}), part.name)
        if isinstance(part, ListeningPart):
            listened = part.name
            if twin != part.name and not protocol.separate:
                yield Remark(
                    "same-part-twice",
                    f"Parts {twin} and {part.name} differ only in their names, so listeners "
                    "will do the same test twice. Change or remove one.",
                    ("parts",),
                )
        elif listened and isinstance(part, DescribesListener) and part.decides():
            yield Remark(
                "late-screening",
                f"Part {part.name} can turn listeners away, but only after they have done part "
                f"{listened} for nothing. Move it to the beginning.",
                ("parts",),
            )


def _strict_checks(protocol: Protocol, lists: list[PlannedList]) -> Iterator[Remark]:
    rules, checks = protocol.screening, min((one.checks for one in lists if one.checks), default=0)
    if not checks and rules.checks != "ignore" and rules.most_failed == 0:
        yield Remark(
            "no-checks",
            "Listeners may fail no check, but the study has none, so nobody's attention will be "
            "tested. Add clips with the role check, each with its expected answer.",
        )
    # Whoever allows no failure at all has asked for this.
    if checks and rules.checks == "exclude" and 0 < rules.most_failed < 1 / checks:
        yield Remark(
            "one-failed-check-excludes",
            f"One failed check of {checks} will exclude a listener, since only "
            f"{rules.most_failed:.0%} may be failed. Attentive listeners slip too. Use at least "
            f"{math.ceil(1 / rules.most_failed)} checks, or allow a larger share to be failed.",
            ("screening", "most_failed"),
        )


def _of_settings(protocol: Protocol, plan: Plan, lists: list[PlannedList]) -> Iterator[Remark]:
    if protocol.listeners % plan.set_size:
        whole = plan.whole_sets(protocol.listeners)
        yield Remark(
            "incomplete-set",
            f"The design is wholly balanced over a multiple of {plan.set_size} listeners"
            f"{' in each group' if protocol.groups else ''}, and the study asks for "
            f"{protocol.listeners}. The next such number is {whole}.",
            ("listeners",),
        )
    if (minutes := round(max(list_seconds(protocol, one) for one in lists) / 60)) > LONG_MINUTES:
        yield Remark(
            "long-list",
            f"A list will take about {minutes:,} minutes, which is long for one sitting. You can "
            "give each listener a share of the trials, and take more listeners.",
            ("parts", _longest_part(protocol, lists), "design", "per_listener"),
        )
    code = protocol.completion.ending("finished", protocol.panel).code or ""
    if protocol.panel and protocol.panel.preset == "mturk" and RANDOM not in code:
        yield Remark(
            "shared-code",
            f"Every worker will get the code {code}, and could pass it on to others. Leave the "
            f"code out, or write {RANDOM} in it, and each will get their own.",
            ("completion", "finished"),
        )
    if protocol.panel and protocol.stop_early:
        first = lists_at_looks(plan, protocol.listeners)[0]
        yield Remark(
            "panel-with-looks",
            f"Only {count(first, 'list')} will be released before the first look. Offer that many "
            "places on the panel, and more after each look. Anyone beyond them would be turned "
            "away, or with overbooking would repeat a list. If you publish on Prolific from the "
            "Recruit tab, Earmark does this for you.",
            ("stop_early",),
        )


def _longest_part(protocol: Protocol, lists: list[PlannedList]) -> int:
    sizes = [max(len(one.trials_of(part.name)) for one in lists) for part in protocol.parts]
    return sizes.index(max(sizes))
