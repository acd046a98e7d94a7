import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0006_team_models"),
    ]

    operations = [
        migrations.AddField(
            model_name="resultsstamp",
            name="base",
            field=models.UUIDField(default=uuid.uuid4),
        ),
    ]
