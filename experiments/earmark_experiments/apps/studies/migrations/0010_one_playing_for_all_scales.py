"""P.835's scales now each play the clip anew, and a stored study goes on playing it once."""

import json

from django.db import migrations


def keep_one_playing(apps, schema_editor):
    for study in apps.get_model("studies", "Study").objects.all():
        keys = json.loads(study.protocol_json)
        for part in (one for one in keys["parts"] if one["paradigm"] == "rating"):
            if {scale["name"] for scale in part["scales"]} == {"signal", "background", "overall"}:
                part["play_each_scale"] = False
                study.protocol_json = json.dumps(keys, ensure_ascii=False)
                study.save(update_fields=["protocol_json"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0009_questions_as_typed")]

    operations = [migrations.RunPython(keep_one_playing, migrations.RunPython.noop)]
