"""Carries out one of the cures that a draft offers for what is amiss with its clips."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile

from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.stimuli.models import Intake
from earmark_experiments.apps.studies.locking import require_draft
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.clip_problem import ClipProblem, Cure
from earmark_experiments.protocol.types.stimulus import UNUSED
from earmark_experiments.services.stimuli.attributes import changing, correct_clips, pick_column
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.services.stimuli.tables import keep_table
from earmark_experiments.services.stimuli.uploads import request_clip
from earmark_experiments.services.studies.editing import keys_of, put_part, revise


def apply_cure(study: Study, key: str, by: str, files: Sequence[UploadedFile] = ()) -> None:
    """`files` holds the clip, for a cure that adds one."""
    require_draft(study)
    offered = {c.key: (problem, c) for problem in clip_problems(study) for c in problem.cures}
    if key not in offered:
        raise InputError("That has been mended already, or the clips have changed since.")
    problem, cure = offered[key]
    names = listing(cure.names)
    match cure.kind:
        case "add":
            request_clip(study, files, by, cure.attributes, beside=cure.names[0])
        case "correct":
            event = f"Changed the attributes of {names}."
            correct_clips(study, cure.names, cure.attributes, by, event)
        case "leave-out":
            correct_clips(study, cure.names, {"role": UNUSED}, by, f"Left out {names}.")
        case "put-back":
            correct_clips(study, cure.names, {"role": "test"}, by, f"Put back {names}.")
        case "pick-column":
            pick_column(study, cure.names[0], by)
        case "play-all":
            _play_all(study, cure.names[0], by)
        case "sound-only":
            revise(study, keys_of(study) | {"sound_only": True}, by)
        case "accept":
            _accept(study, problem, cure, by)


def _play_all(study: Study, name: str, by: str) -> None:
    """The results are still compared by the same attributes."""
    part, index = (
        study.protocol.listening_parts[name],
        list(study.protocol.parts_by_name).index(name),
    )
    changes = {"design": {"type": "every"}, "roles": part.design.roles() | part.roles}
    put_part(study, index, keys_of(study)["parts"][index] | changes, by)


def _accept(study: Study, problem: ClipProblem, cure: Cure, by: str) -> None:
    event = f"Went on without {listing(cure.names) or 'a table'}."
    with changing(study, by, event) as current:
        intake = Intake.of(current)
        if problem.kind == "table":
            keep_table(intake, None)
        elif problem.kind == "absent":
            intake.absent = []
        else:
            files = intake.broken if problem.kind == "broken" else intake.unlisted
            for file in cure.names:
                del files[file]
        intake.save()
