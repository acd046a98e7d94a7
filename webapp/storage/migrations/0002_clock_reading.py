from typing import Any

from django.db import migrations, models
from django.db.models import Max


def start_from_the_latest_job(apps: Any, schema_editor: Any) -> None:
    """The clock may be wrong at this very start, and all footage has had a job."""
    latest = apps.get_model("jobs", "Job").objects.aggregate(at=Max("due_at"))["at"]
    if latest:
        apps.get_model("storage", "ClockReading").objects.create(
            pk=1, read_at=latest, trusted_at=latest
        )


class Migration(migrations.Migration):
    dependencies = [("storage", "0001_stored_files"), ("jobs", "0002_workers_and_turns")]

    operations = [
        migrations.CreateModel(
            name="ClockReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("read_at", models.DateTimeField()),
                ("trusted_at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(start_from_the_latest_job, migrations.RunPython.noop),
    ]
