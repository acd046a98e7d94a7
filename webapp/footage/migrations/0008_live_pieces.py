import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("footage", "0007_keepsakes"),
        ("races", "0017_live_source"),
    ]

    operations = [
        migrations.CreateModel(
            name="Piece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("offset", models.PositiveBigIntegerField()),
                ("size_bytes", models.PositiveIntegerField()),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("joined_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["offset"],
            },
        ),
        migrations.AddField(
            model_name="recording",
            name="grows_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="recording",
            name="is_live",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(fields=["name"], name="recording_by_name"),
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(
                condition=models.Q(("grows_until__isnull", False)),
                fields=["grows_until"],
                name="growing",
            ),
        ),
        migrations.AddField(
            model_name="piece",
            name="recording",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pieces",
                to="footage.recording",
            ),
        ),
    ]
