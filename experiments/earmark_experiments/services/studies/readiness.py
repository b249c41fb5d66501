"""Tells, before a study opens, what stands in its way, how balanced it is and how long it takes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.stimuli.loudness import uneven_loudness
from earmark_experiments.apps.stimuli.models import pictures_among
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.planning.audit import AuditRow, audit
from earmark_experiments.protocol.planning.duration import list_seconds
from earmark_experiments.protocol.review.dead_ends import dead_ends
from earmark_experiments.protocol.review.outline import Stage, outline
from earmark_experiments.protocol.review.pictures import lost_pictures
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.protocol.study.form_words import in_form_words
from earmark_experiments.protocol.types.locations import LocatedError, Location, at
from earmark_experiments.protocol.types.remark import Remark
from earmark_experiments.services.stimuli.problems import require_settled_upload
from earmark_experiments.services.stimuli.uploads import audio_job
from earmark_experiments.services.studies.dealing import NeedsJobError, all_lists
from earmark_experiments.services.studies.templates import awaits_test, has_stand_in


@dataclass(frozen=True)
class Readiness:
    #: Why it cannot be dealt. Then there is nothing else to tell.
    problem: str = ""
    #: The key that causes the problem, if one does.
    location: Location = ()
    #: Which conditions differ in loudness, if the study must say what to do about that.
    uneven: str = ""
    #: Which files have a picture, if the study has yet to say that it wants only their sound.
    pictures: str = ""
    #: Who would have no way back to their panel. A draft cannot open while there is anyone.
    dead_ends: tuple[str, ...] = ()
    lists: int = 0
    #: The lists, in each group, of one balanced set.
    set_size: int = 1
    #: The least and the most in a list.
    trials: tuple[int, int] = (0, 0)
    minutes: tuple[int, int] = (0, 0)
    #: These three are given only if it was `audited`.
    audit: tuple[AuditRow, ...] = ()
    outline: tuple[Stage, ...] = ()
    remarks: tuple[Remark, ...] = ()
    #: Whether the audit was left out, since the study is too large for a web request.
    needs_job: bool = False

    @property
    def part_index(self) -> int | None:
        """Of the part that has the problem. Any other location is among the study's settings."""
        return int(self.location[1]) if self.location[:1] == ("parts",) else None

    @property
    def problem_in_words(self) -> str:
        return in_form_words(self.problem, location=self.location)

    @property
    def dead_ends_in_words(self) -> list[str]:
        return [in_form_words(text, location=("completion",)) for text in self.dead_ends]


def readiness_of(study: Study, *, audited: bool = False) -> Readiness:
    """Unless `audited`, only the first list of each group is dealt."""
    try:
        if study.state == Study.State.DRAFT:
            require_ready(study)
    except InputError as error:
        return Readiness(str(error))
    return _readiness(study, audited, (study.key, study.revision, study.protocol_json))


@lru_cache(32)
def _readiness(study: Study, audited: bool, version: object) -> Readiness:
    return examine(study, audited=audited, progress=None)


def examine(study: Study, *, audited: bool, progress: Progress | None) -> Readiness:
    protocol, clips = study.protocol, list(study.stimuli.all())
    stimuli = [clip.as_stimulus(study.attributes) for clip in clips]
    try:
        with at():
            plan = checked_plan(protocol, stimuli)
            whole = None
            with suppress(NeedsJobError):
                whole = list(all_lists(plan, protocol.listeners, progress)) if audited else None
            lists = whole or list(islice(plan.lists(protocol.listeners), len(plan.groups)))
    except LocatedError as error:
        return Readiness(str(error), error.location)
    if progress:
        progress(1, "Counting their balance")
    trials = [len(one.steps) for one in lists]
    minutes = [max(1, round(list_seconds(protocol, one) / 60)) for one in lists]
    return Readiness(
        uneven=uneven_loudness(protocol, stimuli, clips),
        pictures=lost_pictures(protocol, stimuli, pictures_among(clips)),
        dead_ends=tuple(dead_ends(protocol)),
        lists=protocol.listeners * len(plan.groups),
        set_size=plan.set_size,
        trials=(min(trials), max(trials)),
        minutes=(min(minutes), max(minutes)),
        audit=tuple(audit(protocol, stimuli, lists)) if whole else (),
        outline=tuple(outline(protocol, plan)) if audited else (),
        remarks=tuple(remarks(protocol, stimuli, plan)) if audited else (),
        needs_job=audited and not whole,
    )


def require_ready(draft: Study) -> None:
    """Refuse a draft that is still being put together."""
    job = audio_job(draft)
    if job and job.is_under_way:
        raise InputError("The audio is still being prepared. Wait until that is done.")
    if not draft.stimuli.exists():
        raise InputError("The study has no stimuli yet. Upload some.")
    if not draft.audio_is_as_asked:
        cause = job.error if job else ""
        what = "bit depth" if draft.prepared_loudness == draft.target_loudness else "loudness"
        raise InputError(f"The audio is not at the {what} that the study asks for. {cause}")
    if has_stand_in(draft):
        raise InputError("The study has no part yet. Confirm its attributes, or add one.")
    if awaits_test(draft):
        raise InputError(
            f"The study would play none of its clips, since it lacks its {draft.template} part. "
            "Confirm the attributes to add that, or add another part that plays clips."
        )
    require_settled_upload(draft)
