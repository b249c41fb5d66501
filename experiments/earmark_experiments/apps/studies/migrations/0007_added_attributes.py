from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_erased_reasons")]

    operations = [
        migrations.AddField(
            model_name="study", name="added_attributes", field=models.JSONField(default=list)
        ),
    ]
