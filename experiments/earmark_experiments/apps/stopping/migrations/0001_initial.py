import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('studies', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='StoredLook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('lists', models.PositiveIntegerField()),
                ('taken_at', models.DateTimeField(null=True)),
                ('found', models.JSONField(default=dict)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='looks', to='studies.study')),
            ],
            options={
                'ordering': ['lists'],
                'constraints': [models.UniqueConstraint(fields=('study', 'lists'), name='looked_once')],
            },
        ),
    ]
