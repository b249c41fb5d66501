"""Listeners keep the code that they were given, and every set of ids that they came with."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("listening", "0002_flag_kind")]

    operations = [
        migrations.AddField(
            model_name="listener", name="ending", field=models.CharField(default="", max_length=20)
        ),
        migrations.AddField(model_name="listener", name="code", field=models.TextField(default="")),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("parameters", models.JSONField()),
                ("at", models.DateTimeField()),
                (
                    "listener",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="listening.listener",
                    ),
                ),
            ],
            options={"ordering": ["id"]},
        ),
    ]
