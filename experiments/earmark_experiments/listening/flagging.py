"""Applies the screening rules to stored listeners. It marks them, and never touches an answer."""

from collections import defaultdict
from collections.abc import Sequence

from earmark_experiments.listening.given import answered_steps
from earmark_experiments.listening.models import Listener
from earmark_experiments.listening.places import FINISHED
from earmark_experiments.screening.agreement import disagreeing
from earmark_experiments.screening.flags import Flag, raised
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.answers import MISSED, Judgment

_DISAGREED = "agreed poorly with the others"


def raise_flags(listener_id: int, flags: Sequence[Flag]) -> None:
    """Needs the study's lock."""
    if not flags:
        return
    listener = Listener.objects.get(pk=listener_id)
    listener.flags += [flag.text for flag in flags]
    if reasons := [flag.text for flag in flags if flag.excludes]:
        listener.excluded = True
        listener.reason = "; ".join(filter(None, [listener.reason, *reasons]))
    listener.save(update_fields=["flags", "excluded", "reason"])


def screen_agreement(study: Study) -> None:
    """For when everyone's answers are in. A listener is flagged once, so a restoring stands."""
    protocol = study.protocol
    if protocol.screening.disagreeing == "ignore":
        return
    stimuli = study.read_stimuli()
    judged: dict[tuple[str, str, int], dict[int, list[Judgment]]] = defaultdict(dict)
    for listener in study.listeners.filter(FINISHED).select_related("trial_list"):
        place = listener.trial_list
        for step, answer in answered_steps(listener, protocol, stimuli):
            if step.trial.role == "test" and answer != MISSED:
                own = judged[step.part, place.group, place.round].setdefault(listener.pk, [])
                own += protocol.parts_by_name[step.part].judgments(step.trial, answer)
    texts = defaultdict(list)
    for (part, *_), judgments in judged.items():
        for who, (figure, usual) in disagreeing(judgments).items():
            texts[who].append(f"{_DISAGREED} in '{part}' (r = {figure:.2f}, usually {usual:.2f})")
    with locked(study.pk):
        for listener in study.listeners.filter(FINISHED, pk__in=texts):
            if not any(flag.startswith(_DISAGREED) for flag in listener.flags):
                raise_flags(listener.pk, raised(protocol.screening.disagreeing, texts[listener.pk]))
