from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("listening", "0004_codes_as_given")]

    operations = [
        migrations.AddField(
            model_name="triallist", name="drawn_at", field=models.DateTimeField(null=True)
        ),
        migrations.AlterField(
            model_name="triallist",
            name="study",
            field=models.ForeignKey(
                null=True, on_delete=models.CASCADE, related_name="lists", to="studies.study"
            ),
        ),
    ]
