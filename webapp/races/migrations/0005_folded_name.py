from typing import Any

from django.db import migrations

from webapp.races.bulk import update_rows
from webapp.races.search import FoldedNameField, folded


def fold_names(apps: Any, schema_editor: Any) -> None:
    runners = apps.get_model("races", "Runner")
    names = runners.objects.exclude(name="").order_by().values_list("name", "pk")
    update_rows(runners, ["folded_name"], [(folded(name), pk) for name, pk in names])


class Migration(migrations.Migration):
    dependencies = [("races", "0004_timing_stamp")]

    operations = [
        migrations.AddField(
            "runner", "folded_name", FoldedNameField(db_default="", editable=False)
        ),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
    ]
