from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0007_added_attributes")]

    operations = [
        migrations.AddField(
            model_name="study", name="plans_at_opening", field=models.JSONField(default=dict)
        ),
    ]
