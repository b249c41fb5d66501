"""Applies the screening rules to stored listeners. It marks them, and never touches an answer."""

from collections import defaultdict
from collections.abc import Sequence

from earmark_experiments.apps.listening.answers import AnswerReader, KeepingReader
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import HasOwnRules
from earmark_experiments.protocol.screening.all_listeners import screen_together
from earmark_experiments.protocol.screening.flags import Flag


def raise_flags(listener_id: int, flags: Sequence[Flag]) -> None:
    """Needs the study's lock."""
    if not flags:
        return
    listener = Listener.objects.get(pk=listener_id)
    listener.flags += [flag._asdict() for flag in flags]
    if reasons := [flag.text for flag in flags if flag.excludes]:
        listener.excluded = True
        listener.reason = "; ".join(filter(None, [listener.reason, *reasons]))
    listener.save(update_fields=["flags", "excluded", "reason"])


def screen_finishers(study: Study) -> AnswerReader:
    """For when everyone's answers are in. A rule flags a listener once, so a restoring stands.

    Returns the reader that holds their answers, for the work that comes next.
    """
    protocol, reader = study.protocol, KeepingReader(study)
    if protocol.screening.disagreeing == "ignore" and not protocol.parts_with(HasOwnRules):
        return reader
    panels: dict[tuple[str, int], list[Listener]] = defaultdict(list)
    for one in study.listeners.filter(state=Listener.State.FINISHED).select_related("trial_list"):
        panels[one.trial_list.group, one.trial_list.round].append(one)
    found = defaultdict(list)
    for panel in panels.values():
        answered = {one.pk: ((r.step, r.answer) for r in reader.responses(one)) for one in panel}
        excluded = {one.pk for one in panel if one.excluded}
        for who, flag in screen_together(protocol, answered, excluded):
            found[who].append(flag)
    with locked(study.pk):
        for listener in study.listeners.filter(state=Listener.State.FINISHED, pk__in=found):
            known = {flag["kind"] for flag in listener.flags}
            raise_flags(listener.pk, [one for one in found[listener.pk] if one.kind not in known])
    return reader
