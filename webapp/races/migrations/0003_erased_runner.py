from typing import Any

from django.db import migrations, models


def note_earlier_erasures(apps: Any, schema_editor: Any) -> None:
    erasures = apps.get_model("audit", "Change").objects.filter(kind="deletion", new="Erased")
    races = apps.get_model("races", "Race").objects.filter(pk__in=erasures.values("race"))
    races.update(has_erased_runner=True)


class Migration(migrations.Migration):
    dependencies = [("races", "0002_reported_index"), ("audit", "0001_initial")]

    operations = [
        migrations.AddField("race", "has_erased_runner", models.BooleanField(default=False)),
        migrations.RunPython(note_earlier_erasures, migrations.RunPython.noop),
    ]
