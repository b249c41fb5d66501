"""Braces in a question are now filled in, and a study that has opened goes on showing its own."""

import json

from django.db import migrations


def keep_the_braces(apps, schema_editor):
    for study in apps.get_model("studies", "Study").objects.exclude(state="draft"):
        keys = json.loads(study.protocol_json)
        for part in (one for one in keys["parts"] if "design" in one):
            asked = [part, *part.get("scales", ()), part.get("follow_up") or {}]
            if any("{" in one.get("question", "") for one in asked):
                part["fill_question"] = False
                study.protocol_json = json.dumps(keys, ensure_ascii=False)
                study.save(update_fields=["protocol_json"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0008_plans_at_opening")]

    operations = [migrations.RunPython(keep_the_braces, migrations.RunPython.noop)]
