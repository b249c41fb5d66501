from django.db import migrations, models


def tidy_up(apps, editor):
    """Unexpected errors were shown as they came, with paths, and erased rows were not scrubbed."""
    raw = apps.get_model('jobs', 'Job').objects.filter(error__regex=r'^\w+(Error|Exception): ')
    raw.update(error='Something went wrong on the server. Try again.')
    if editor.connection.vendor == 'sqlite' and apps.get_model('studies', 'Event').objects.exists():
        apps.get_model('jobs', 'Erasure').objects.create()


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rewritten', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Leftover',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('job_id', models.BigIntegerField(null=True)),
                ('attempt', models.PositiveIntegerField(null=True)),
                ('due', models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='postponements',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='job',
            name='replaced',
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(tidy_up, migrations.RunPython.noop),
    ]
