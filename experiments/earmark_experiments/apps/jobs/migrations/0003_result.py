from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_leftovers_and_erasures")]

    operations = [
        migrations.AddField(model_name="job", name="result", field=models.JSONField(null=True)),
    ]
