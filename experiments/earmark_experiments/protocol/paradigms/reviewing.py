"""The outline and the remarks that all parts which play stimuli share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from earmark_analysis.document.wording import count, joined
from earmark_experiments.protocol.paradigms.listening_keys import ListeningKeys
from earmark_experiments.protocol.types.remark import Remark
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial


def outline_trials(part: ListeningKeys, trials: Sequence[Trial]) -> Iterator[str]:
    roles = Counter(trial.role for trial in trials)
    if practice := roles["practice"]:
        known = any(t.expected for t in trials if t.role == "practice")
        told = part.feedback == "always" or (part.feedback and known)
        feedback = "and be told the right answer" if told else "without feedback"
        yield f"They will begin with {count(practice, 'practice trial')}, {feedback}."
    sizes = {len(trial.stimuli) for trial in trials if trial.role == "test"} or {0}
    clips = f"{min(sizes)} to " * (len(sizes) > 1) + count(max(sizes), "clip")
    asked = "."
    if part.question:
        asked = f", and be asked: “{part.question}”" + "." * part.question[-1].isalnum()
    each = " each" * (roles["test"] > 1)
    yield f"They will hear {count(roles['test'], 'trial')} of {clips}{each}{asked}"
    if part.show_text:
        yield f"They will read each clip's {part.show_text}."
    if part.feedback == "always":
        yield "They will be told the right answer after every trial."
    if part.comment:
        yield "They will be able to add a comment to each trial."
    if checks := roles["check"]:
        yield f"{count(checks, 'check')} with a known answer will be hidden among the trials."


def outline_pace(part: ListeningKeys) -> Iterator[str]:
    if (deadline := part.timing.deadline_ms) is not None:
        yield f"They will have {deadline / 1000:g} s to answer."
    if part.timing.speeded or part.replays == 0:
        yield "They will not be able to play a trial again."
    elif part.replays:
        yield f"They will be allowed {count(part.replays, 'replay')} in each trial."


def idle_feedback(part: ListeningKeys, trials: Sequence[Trial]) -> Iterator[Remark]:
    practice = [trial for trial in trials if trial.role == "practice"]
    if part.feedback is True and not any(trial.expected for trial in practice):
        cause, cure = "there are no practice trials", "Add some"
        if practice:
            cause, cure = "no practice trial has a right answer", "Give them one"
        yield Remark(
            "feedback-without-practice",
            f"Feedback is turned on, but {cause}, so nobody will get any. {cure}, or turn it off.",
            ("feedback",),
        )


def blank_cells(clips: Sequence[Stimulus], attributes: Sequence[str]) -> Iterator[Remark]:
    """A clip with no attributes at all is remarked on once, for the whole study."""
    described = [clip for clip in clips if not clip.is_bare]
    for attribute in dict.fromkeys(attributes):
        blank = [clip.file for clip in described if not clip[attribute]]
        if 0 < len(blank) < len(described):
            yield Remark(
                "blank-attribute",
                f"The results go by {attribute}, which is empty for {count(len(blank), 'clip')}: "
                f"{joined(blank)}. Fill it in, or leave such clips out.",
            )
