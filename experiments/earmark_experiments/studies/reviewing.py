"""Tells, before a study opens, what stands in its way, how balanced it is and how long it takes."""

from dataclasses import dataclass
from functools import lru_cache

from earmark_analysis.errors import InputError
from earmark_experiments.forms.words import with_labels
from earmark_experiments.planning.audit import AuditRow, audit
from earmark_experiments.planning.duration import list_seconds
from earmark_experiments.rounds.cascade import checked_plan
from earmark_experiments.stimuli.levels import uneven_loudness
from earmark_experiments.studies.lifecycle import require_ready
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.places import Place, PlacedError, at


@dataclass(frozen=True)
class Review:
    #: Why it cannot be dealt. Then there is nothing else to tell.
    problem: str = ""
    #: The key that causes the problem, if one does.
    place: Place = ()
    #: Which conditions differ in loudness, if the study must say what to do about that.
    uneven: str = ""
    lists: int = 0
    #: The lists, in each group, of one balanced set.
    set_size: int = 1
    #: The least and the most in a list.
    trials: tuple[int, int] = (0, 0)
    minutes: tuple[int, int] = (0, 0)
    audit: tuple[AuditRow, ...] = ()

    @property
    def part_index(self) -> int | None:
        """Of the part that has the problem. Any other place is among the study's settings."""
        return int(self.place[1]) if self.place[:1] == ("parts",) else None

    @property
    def problem_in_words(self) -> str:
        return with_labels(self.problem)


def review(study: Study, *, audited: bool = False) -> Review:
    """Unless `audited`, only the first list of each group is dealt."""
    try:
        if study.state == Study.State.DRAFT:
            require_ready(study)
    except InputError as error:
        return Review(str(error))
    return _review(study, audited, (study.key, study.revision, study.protocol_json))


@lru_cache(32)
def _review(study: Study, audited: bool, version: object) -> Review:
    protocol, clips = study.protocol, list(study.stimuli.all())
    stimuli = [clip.as_stimulus(study.attributes) for clip in clips]
    try:
        with at():
            plan = checked_plan(protocol, stimuli)
            dealt = plan.lists(protocol.listeners)
            lists = list(dealt) if audited else [next(dealt) for _ in plan.groups]
    except PlacedError as error:
        return Review(str(error), error.place)
    trials = [len(one.steps) for one in lists]
    minutes = [max(1, round(list_seconds(protocol, one) / 60)) for one in lists]
    return Review(
        uneven=uneven_loudness(protocol, stimuli, clips),
        lists=protocol.listeners * len(plan.groups),
        set_size=plan.set_size,
        trials=(min(trials), max(trials)),
        minutes=(min(minutes), max(minutes)),
        audit=tuple(audit(protocol, stimuli, lists)) if audited else (),
    )
