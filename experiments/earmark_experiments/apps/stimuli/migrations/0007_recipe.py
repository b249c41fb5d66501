from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0006_picture")]

    operations = [
        migrations.AddField(
            model_name="storedstimulus",
            name="recipe",
            field=models.CharField(default="", max_length=64),
        ),
    ]
