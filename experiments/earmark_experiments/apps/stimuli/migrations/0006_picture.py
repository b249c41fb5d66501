from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0005_import_notes")]

    operations = [
        migrations.AddField(
            model_name="storedstimulus", name="picture", field=models.BooleanField(default=False)
        ),
    ]
