from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0004_intake_wrapping")]

    operations = [
        migrations.AddField(
            model_name="intake",
            name="import_notes",
            field=models.JSONField(default=list),
        ),
    ]
