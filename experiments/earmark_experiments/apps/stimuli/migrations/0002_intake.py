import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("stimuli", "0001_initial"),
        ("studies", "0006_erased_reasons"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedstimulus",
            name="rate",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Intake",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("broken", models.JSONField(default=dict)),
                ("unlisted", models.JSONField(default=dict)),
                ("table", models.JSONField(null=True)),
                ("table_fault", models.TextField()),
                ("absent", models.JSONField(default=list)),
                ("table_columns", models.JSONField(default=list)),
                ("pattern_typed", models.BooleanField(default=False)),
                ("given_title", models.TextField()),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="intake",
                        to="studies.study",
                    ),
                ),
            ],
        ),
    ]
