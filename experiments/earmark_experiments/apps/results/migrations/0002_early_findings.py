import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('results', '0001_initial'),
        ('studies', '0011_x_as_before'),
    ]

    operations = [
        migrations.CreateModel(
            name='EarlyFindings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pages', models.TextField()),
                ('fingerprint', models.CharField(max_length=64)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='early_findings', to='studies.study')),
            ],
        ),
    ]
