from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0002_intake")]

    operations = [
        migrations.AddField(
            model_name="storedstimulus",
            name="dithered_bits",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
