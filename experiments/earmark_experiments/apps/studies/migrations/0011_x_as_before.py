"""ABX's X is now another recording by default. In a stored study it stays the same recording.

A study that has opened also keeps its audio, and so goes on sending the very file.
"""

import json

from django.db import migrations


def keep_x(apps, schema_editor):
    for study in apps.get_model("studies", "Study").objects.all():
        keys = json.loads(study.protocol_json)
        for part in (one for one in keys["parts"] if one["paradigm"] == "abx"):
            part["x"] = "same" if study.state == "draft" else "identical"
            study.protocol_json = json.dumps(keys, ensure_ascii=False)
            study.save(update_fields=["protocol_json"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_one_playing_for_all_scales")]

    operations = [migrations.RunPython(keep_x, migrations.RunPython.noop)]
