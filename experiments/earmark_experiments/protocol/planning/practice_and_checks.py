"""Practice and check trials, which are added to what a design deals."""

from collections.abc import Sequence
from itertools import permutations
from random import Random

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.listening_keys import FixedTrial
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import Filter
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial


def extra_trials(part: ListeningPart, group: str, stock: Stock) -> list[Trial]:
    """The part's practice and check trials, as yet without references."""
    where = stock.group_filter(part, group)
    single = [
        Trial((clip,), clip.role, clip.expected)
        for clip in _single_clips(stock)
        if _is_offered(clip, part) and part.takes_extra(clip) and _passes(clip, where)
    ]
    fixed = []
    for key, role in (("practice", "practice"), ("checks", "check")):
        for number, trial in enumerate(getattr(part, key)):
            with at(key, number):
                fixed.append(_fixed(trial, role, part, stock))
    return [*fixed, *single]


def refuse_unanswerable(stock: Stock) -> None:
    """A clip joins the parts that offer its expected answer, and there must be one."""
    for clip in _single_clips(stock):
        parts = [part for part in stock.parts if _is_offered(clip, part)]
        if parts and not any(part.takes_extra(clip) for part in parts):
            with naming(f"part '{parts[0].name}'"):
                if parts[0].answers_vary():
                    parts[0].check_extra(Trial((clip,), clip.role, clip.expected))
                raise InputError(_unanswerable(clip.file, clip.expected, parts[0]))


def refuse_disputed(stock: Stock) -> None:
    """A listener who did as a check asked would fail it in the part that it was not meant for."""
    for clip in _single_clips(stock):
        parts = [part for part in stock.parts if _is_offered(clip, part)]
        for one, other in permutations(parts, 2):
            unlike = one.paradigm != other.paradigm
            if unlike and one.disputes_extra(clip) and other.takes_extra(clip):
                key = "checks" if clip.role == "check" else "practice"
                raise InputError(
                    f"{clip.file} expects '{clip.expected}', which means one thing in the "
                    f"{one.paradigm} part '{one.name}' and another in the {other.paradigm} part "
                    f"'{other.name}'. In the part that it is meant for, add it to `{key}`."
                )


def with_extras(trials: Sequence[Trial], extras: Sequence[Trial], rng: Random) -> list[Trial]:
    """Practice first, then the trials, with a check somewhere in each equal stretch of them."""
    if not extras:
        return list(trials)
    whole = [trial for trial in extras if trial.role == "practice"]
    checks = [trial for trial in extras if trial.role == "check"]
    rng.shuffle(checks)
    done = 0
    for number, check in enumerate(checks):
        start, end = (len(trials) * n // len(checks) for n in (number, number + 1))
        place = rng.randint(min(start + 1, end), end)
        whole += [*trials[done:place], check]
        done = place
    return [*whole, *trials[done:]]


def _single_clips(stock: Stock) -> list[Stimulus]:
    fixed = {f for part in stock.parts for t in (*part.practice, *part.checks) for f in t.files}
    return [c for c in stock.stimuli if c.role in ("practice", "check") and c.file not in fixed]


def _is_offered(clip: Stimulus, part: ListeningPart) -> bool:
    return part.clips == 1 and _passes(clip, part.where)


def _passes(clip: Stimulus, where: Filter) -> bool:
    """Like a filter's own rule, except that an empty cell passes."""
    return not where or any(
        all(clip[attribute] in (*values, "") for attribute, values in alternative.items())
        for alternative in where
    )


def _unanswerable(file: str, expected: str, part: ListeningPart) -> str:
    return (
        f"{file} expects '{expected}', which listeners cannot answer. "
        f"{suggestion(expected, part.choices())}"
    )


def _fixed(trial: FixedTrial, role: str, part: ListeningPart, stock: Stock) -> Trial:
    for file in trial.files:
        if file not in stock.table:
            raise LocatedError(
                f"the {role} file '{file}' is not among the stimuli. "
                f"{suggestion(file, stock.table)}",
                "files",
            )
    files = listing(trial.files)
    if not trial.files or not fits(part, len(trial.files)):
        raise LocatedError(
            f"the {role} trial [{files}] has {len(trial.files)} clip(s), and a {part.paradigm} "
            f"trial has {part.clips or 'more'}. Correct its `files`.",
            "files",
        )
    if role == "check" and not trial.expected:
        raise LocatedError(f"the check [{files}] needs `expected`, its right answer.", "expected")
    if trial.expected and not part.can_be_answered(trial.expected):
        raise LocatedError(_unanswerable(f"[{files}]", trial.expected, part), "expected")
    return Trial(tuple(stock.table[file] for file in trial.files), role, trial.expected)


def fits(part: ListeningPart, clips: int) -> bool:
    """Whether so many clips make a trial, with or without its reference."""
    return part.clips in (None, clips, clips - bool(part.reference))
