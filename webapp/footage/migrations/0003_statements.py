import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("footage", "0002_stored_files"),
        ("races", "0005_folded_name"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="camerasetup",
            name="typed_offset_seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="clip",
            name="point_name",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="passage",
            name="whole_trail",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="recording",
            name="measured",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="clip",
            name="doubt",
            field=models.CharField(
                blank=True,
                choices=[
                    ("nobody_moves", "Everyone in this video stays in one place"),
                    ("which_person", "More than one person could be the runner"),
                    ("not_listed", "The bib is not on the start list"),
                    ("no_evidence", "No bib was read, and no split fits"),
                    ("two_bibs", "Two runners' bibs were read, so the box may change runner"),
                    ("close_call", "More than one runner fits"),
                    ("weak", "The bib and the time do not settle it"),
                    ("which_lap", "The lap is unclear"),
                ],
                max_length=200,
            ),
        ),
        migrations.AlterField(
            model_name="passage",
            name="doubt",
            field=models.CharField(
                blank=True,
                choices=[
                    ("nobody_moves", "Everyone in this video stays in one place"),
                    ("which_person", "More than one person could be the runner"),
                    ("not_listed", "The bib is not on the start list"),
                    ("no_evidence", "No bib was read, and no split fits"),
                    ("two_bibs", "Two runners' bibs were read, so the box may change runner"),
                    ("close_call", "More than one runner fits"),
                    ("weak", "The bib and the time do not settle it"),
                    ("which_lap", "The lap is unclear"),
                ],
                max_length=200,
            ),
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "deleted_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("is_raw", models.BooleanField(default=False)),
                ("camera_time", models.DateTimeField(null=True)),
                ("appearances", models.JSONField(default=list)),
                ("former_clip_id", models.PositiveBigIntegerField(null=True)),
                ("bib", models.CharField(blank=True, max_length=20)),
                ("point_name", models.CharField(blank=True, max_length=200)),
                ("bib_is_typed", models.BooleanField(default=False)),
                ("point_is_chosen", models.BooleanField(default=False)),
                (
                    "point",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deletions",
                        to="races.race",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deletions",
                        to="footage.recording",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="footage.recording",
                    ),
                ),
                (
                    "runner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.runner",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="footage.track",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("runner", "Runner"),
                            ("nobody", "Not A Runner"),
                            ("reopened", "Reopened"),
                            ("clock", "Clock"),
                            ("split", "Split"),
                        ],
                        max_length=8,
                    ),
                ),
                ("seconds", models.FloatField()),
                ("box", models.JSONField()),
                ("bib", models.CharField(blank=True, max_length=20)),
                ("lap_index", models.PositiveIntegerField(default=0)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "waits_for",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", ""),
                            ("passage", "Nobody passes there now. Check the camera's line."),
                            ("runner", "No runner with that bib passes this place."),
                            ("rival", "Another passage was confirmed as that runner later."),
                            ("match", "The passage is not matched to that runner now."),
                            ("split", "That runner has no split here."),
                            ("clock", "The camera's clock gives no race time for it."),
                        ],
                        max_length=7,
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="statements",
                        to="footage.passage",
                    ),
                ),
                (
                    "point",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.race",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="statements",
                        to="footage.recording",
                    ),
                ),
                (
                    "runner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.runner",
                    ),
                ),
                (
                    "sighting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.sighting",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("whole_trail", models.BinaryField(default=b"")),
                ("is_certain", models.BooleanField(default=True)),
                ("seconds", models.FloatField(null=True)),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="erasures",
                        to="races.event",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["event", "sha256"], name="erasure_by_hash")],
            },
        ),
    ]
