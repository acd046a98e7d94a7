from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("footage", "0004_fill_statements")]

    operations = [
        migrations.RemoveField(
            model_name="passage",
            name="decided_at",
        ),
        migrations.RemoveField(
            model_name="passage",
            name="decided_by",
        ),
        migrations.RemoveField(
            model_name="passage",
            name="sighting",
        ),
        migrations.RemoveField(
            model_name="scan",
            name="measured",
        ),
    ]
