"""Notes the ids that a panel's worker comes with, so that their work is paid for once."""

from collections.abc import Mapping

from django.utils import timezone

from earmark_experiments.apps.listening.models import Listener, Visit
from earmark_experiments.protocol.study.recruitment import Panel


def note_visit(listener: Listener, panel: Panel | None, parameters: Mapping[str, str]) -> bool:
    """Whether they may come in. Needs the study's lock.

    Until they reach an end, their work counts for the latest submission. After that it is spent.
    """
    ids = {key: parameters[key] for key in (panel.kept if panel else ()) if parameters.get(key)}
    if not (panel and ids):
        return True
    Visit.objects.get_or_create(listener=listener, parameters=ids, defaults={"at": timezone.now()})
    is_another = panel.is_another_submission(ids, listener.parameters)
    if listener.ending:
        return not is_another
    earlier = {key: value for key, value in listener.parameters.items() if value}
    listener.parameters = ids if is_another else ids | earlier
    listener.save(update_fields=["parameters"])
    return True
