from django.conf import settings
from django.db import migrations, models

import webapp.base.codes


class Migration(migrations.Migration):
    dependencies = [
        ("webhooks", "0002_includes_steps"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="set_up_by",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="webhook",
            name="submission",
            field=models.CharField(editable=False, max_length=64, null=True, unique=True),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="problem",
            field=webapp.base.codes.WordsField(blank=True),
        ),
    ]
