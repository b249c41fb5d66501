"""Drops the reasons for excluding listeners who were erased, or whose study was deleted.

Earlier versions left them in the log, and they may hold a participant's id.
"""

from django.db import migrations


def drop_reasons(apps, schema_editor):
    events = apps.get_model("studies", "Event").objects
    erased = set(events.filter(kind="erased").values_list("study", "text"))
    for event in events.filter(kind="excluded", text__contains=":"):
        act = event.text.partition(":")[0]
        if event.study_id is None or (event.study_id, f"Erased {act.split()[-1]}.") in erased:
            events.filter(pk=event.pk).update(text=f"{act}.")


class Migration(migrations.Migration):
    dependencies = [("studies", "0005_prepared_bit_depth")]

    operations = [migrations.RunPython(drop_reasons, migrations.RunPython.noop)]
