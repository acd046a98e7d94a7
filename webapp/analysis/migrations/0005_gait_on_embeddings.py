import io
from typing import Any

import numpy as np
from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    embeddings = apps.get_model("analysis.Embedding").objects.using(schema_editor.connection.alias)
    for pk in list(embeddings.filter(context="sb").values_list("pk", flat=True)):
        own = embeddings.filter(pk=pk)
        vectors = np.load(io.BytesIO(own.get().vectors), allow_pickle=False)
        if "gait" in vectors:
            own.update(gait=vectors["gait"][:5].astype("<f4").tobytes())


class Migration(migrations.Migration):
    dependencies = [("analysis", "0004_splits_digest")]

    operations = [
        migrations.RemoveField("prediction", "gait"),
        migrations.AddField("embedding", "gait", models.BinaryField(null=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
