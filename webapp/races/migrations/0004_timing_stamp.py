import uuid
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def stamp_every_race(apps: Any, schema_editor: Any) -> None:
    stamps = apps.get_model("races", "TimingStamp")
    race_ids = apps.get_model("races", "Race").objects.values_list("pk", flat=True)
    stamps.objects.bulk_create(stamps(race_id=pk) for pk in race_ids)


class Migration(migrations.Migration):
    dependencies = [("races", "0003_erased_runner"), ("board", "0003_move_stamp_to_races")]

    operations = [
        migrations.CreateModel(
            name="TimingStamp",
            fields=[
                (
                    "race",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="races.race",
                    ),
                ),
                ("stamp", models.UUIDField(default=uuid.uuid4)),
                ("base", models.UUIDField(default=uuid.uuid4)),
                ("recent", models.JSONField(default=list)),
            ],
        ),
        migrations.RunPython(stamp_every_race),
    ]
