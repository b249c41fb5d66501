"""Fills in the code that each listener was given, and the ids that they came with.

Version 0.1.0 worked a code out anew whenever it was asked for. What a listener saw as they ended
is told here from their flags and from the log.
"""

import json
import re

from django.db import migrations

#: These are raised only once everyone has finished.
LATER_FLAGS = ("disagreeing", "mid_anchor:")


def was_excluded_on_finishing(listener, acts):
    if any(one["excludes"] and not one["kind"].startswith(LATER_FLAGS) for one in listener.flags):
        return True
    own = re.compile(rf"\w+ L{listener.number:03d}\b")
    before = [act for act in acts if own.match(act.text) and act.at < listener.finished_at]
    return bool(before) and before[-1].kind == "excluded"


def turns_away(part):
    rules = ("eligible", "eligible_min", "eligible_max")
    given = (one.get(rule) for one in part.get("questions", ()) for rule in rules)
    return part["paradigm"] == "headphone-check" or any(one not in (None, []) for one in given)


def ending_of(listener, acts, keys):
    if listener.state == "finished":
        return "excluded" if was_excluded_on_finishing(listener, acts) else "finished"
    if listener.state == "screened-out":
        return "screened_out"
    # Withdrawing erased what an earlier end was. It is certain only if there could be no other.
    screens = any(map(turns_away, keys["parts"]))
    is_certain = listener.finished_at and not (screens or keys["completion"]["excluded"])
    return "finished" if is_certain else "withdrawn"


def tell_endings(apps, schema_editor):
    visits = apps.get_model("listening", "Visit").objects
    for study in apps.get_model("studies", "Study").objects.all():
        keys = json.loads(study.protocol_json)
        endings = keys["completion"]
        acts = list(study.events.filter(kind__in=["excluded", "restored"]))
        # The others were invited and never came, or have been erased.
        for listener in study.listeners.filter(joined_at__isnull=False):
            if ids := {key: value for key, value in listener.parameters.items() if value}:
                visits.create(listener=listener, parameters=ids, at=listener.joined_at)
            if listener.state != "listening":
                name = listener.ending = ending_of(listener, acts, keys)
                given = endings[name] or (endings["finished"] if name == "excluded" else None)
                listener.code = (given or {}).get("code") or ""
                listener.save(update_fields=["ending", "code"])


class Migration(migrations.Migration):
    dependencies = [("listening", "0003_endings_and_visits"), ("studies", "0002_event_kind")]

    operations = [migrations.RunPython(tell_endings, migrations.RunPython.noop)]
