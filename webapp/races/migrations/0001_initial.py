import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="places",
                        to="races.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Camera",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "side",
                    models.CharField(
                        choices=[("in", "In"), ("out", "Out")], default="in", max_length=3
                    ),
                ),
                ("clock_offset_seconds", models.FloatField(default=0)),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cameras",
                        to="races.place",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Race",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("start", models.DateTimeField(blank=True, null=True)),
                ("is_simulated", models.BooleanField(default=False)),
                (
                    "earlier_editions",
                    models.ManyToManyField(
                        blank=True, related_name="later_editions", to="races.race"
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="races",
                        to="races.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RecordingPoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("order", models.PositiveIntegerField()),
                (
                    "km",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("cutoff_seconds", models.FloatField(blank=True, null=True)),
                ("folder_names", models.JSONField(blank=True, default=list)),
                (
                    "earlier_points",
                    models.ManyToManyField(
                        blank=True, related_name="later_points", to="races.recordingpoint"
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="points",
                        to="races.place",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="points",
                        to="races.race",
                    ),
                ),
            ],
            options={
                "ordering": ["order", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Runner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bib", models.CharField(blank=True, max_length=20)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("own_start", models.DateTimeField(blank=True, null=True)),
                ("start_offset_seconds", models.FloatField(default=0)),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Entered"),
                            ("finished", "Finished"),
                            ("DNF", "Did not finish"),
                            ("DNS", "Did not start"),
                            ("DSQ", "Disqualified"),
                        ],
                        default="",
                        max_length=8,
                    ),
                ),
                ("drop_seconds", models.FloatField(blank=True, null=True)),
                ("corrected_fields", models.JSONField(blank=True, default=list)),
                ("former_entries", models.JSONField(blank=True, null=True)),
                (
                    "drop_point",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="drops",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runners",
                        to="races.race",
                    ),
                ),
            ],
            options={
                "ordering": [django.db.models.functions.text.Length("bib"), "bib", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bib", models.CharField(blank=True, max_length=20)),
                (
                    "side",
                    models.CharField(
                        choices=[("in", "In"), ("out", "Out")], default="in", max_length=3
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("file", "File"),
                            ("typed", "Typed"),
                            ("api", "API"),
                            ("video", "Video"),
                        ],
                        max_length=5,
                    ),
                ),
                ("clock_time", models.DateTimeField(blank=True, null=True)),
                ("elapsed_seconds", models.FloatField(blank=True, null=True)),
                ("point_is_inferred", models.BooleanField(default=False)),
                (
                    "standing",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, ""),
                            (1, "Chosen"),
                            (2, "Disagrees"),
                            (3, "Set aside"),
                            (4, "Replaced by a newer file"),
                        ],
                        default=0,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="races.place",
                    ),
                ),
                (
                    "point",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sightings",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "runner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="races.runner",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Split",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("in_seconds", models.FloatField(null=True)),
                ("out_seconds", models.FloatField(null=True)),
                (
                    "doubt",
                    models.PositiveSmallIntegerField(
                        choices=[(0, ""), (1, "Goes backwards"), (2, "Too fast"), (3, "Too slow")],
                        default=0,
                    ),
                ),
                ("confirmed", models.BooleanField(default=False)),
                (
                    "in_sighting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="races.sighting",
                    ),
                ),
                (
                    "out_sighting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="races.sighting",
                    ),
                ),
                (
                    "point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="splits",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "runner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="splits",
                        to="races.runner",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TimingImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(max_length=200)),
                ("summary", models.TextField()),
                ("answers", models.JSONField(default=dict)),
                ("headers", models.JSONField(default=list)),
                (
                    "journal",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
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
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="races.race",
                    ),
                ),
                ("races", models.ManyToManyField(related_name="imports", to="races.race")),
            ],
        ),
        migrations.AddField(
            model_name="sighting",
            name="timing_import",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="sightings",
                to="races.timingimport",
            ),
        ),
        migrations.CreateModel(
            name="Wave",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("start", models.DateTimeField(blank=True, null=True)),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="waves",
                        to="races.race",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="runner",
            name="wave",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="runners",
                to="races.wave",
            ),
        ),
        migrations.AddConstraint(
            model_name="place",
            constraint=models.UniqueConstraint(fields=("event", "name"), name="one_place_per_name"),
        ),
        migrations.AddIndex(
            model_name="split",
            index=models.Index(
                condition=models.Q(("doubt__gt", 0)), fields=["point"], name="doubted"
            ),
        ),
        migrations.AddConstraint(
            model_name="split",
            constraint=models.UniqueConstraint(
                fields=("runner", "point"), name="one_split_per_point"
            ),
        ),
        migrations.AddIndex(
            model_name="sighting",
            index=models.Index(
                condition=models.Q(("standing", 2)), fields=["point"], name="disputed"
            ),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("clock_time__isnull", True),
                    ("elapsed_seconds__isnull", True),
                    _connector="XOR",
                ),
                name="sighting_has_one_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="wave",
            constraint=models.UniqueConstraint(fields=("race", "name"), name="one_wave_per_name"),
        ),
        migrations.AddConstraint(
            model_name="runner",
            constraint=models.UniqueConstraint(
                condition=models.Q(("bib", ""), _negated=True),
                fields=("race", "bib"),
                name="one_runner_per_bib",
            ),
        ),
    ]
