"""Videos among a study's files. It opens only once someone has said that their sound is enough."""

from collections.abc import Collection, Iterable

from earmark_analysis.document.wording import count
from earmark_analysis.errors import MOST_NAMED, listing
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.clip_problem import ClipProblem, Cure, leave_out
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus


def picture_problem(
    protocol: Protocol, stimuli: Iterable[Stimulus], pictures: Collection[str]
) -> ClipProblem | None:
    """`pictures` are the files that hold one."""
    clips = [clip for clip in stimuli if clip.file in pictures and clip.role != UNUSED]
    if protocol.sound_only or not clips:
        return None
    files = tuple(clip.file for clip in clips)
    text = (
        f"{count(len(files), 'file has', 'files have')} a picture: {listing(files)}. Earmark "
        "plays sound only, so listeners would see none of it."
    )
    cures = (
        Cure("sound-only", "The sound is all I want", files),
        leave_out("that file" if len(files) == 1 else "those files", clips),
    )
    return ClipProblem("picture", text, cures, True, files * (len(files) > MOST_NAMED))


def lost_pictures(
    protocol: Protocol, stimuli: Iterable[Stimulus], pictures: Collection[str]
) -> str:
    """The same for someone with a study file, or nothing."""
    if not (problem := picture_problem(protocol, stimuli, pictures)):
        return ""
    return (
        f"The study cannot open yet. {problem.text} If the sound is all you want, add "
        "`sound_only: true`."
    )
