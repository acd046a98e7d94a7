import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("races", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CameraSetup",
            fields=[
                (
                    "camera",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="setup",
                        serialize=False,
                        to="races.camera",
                    ),
                ),
                ("rules", models.JSONField(default=dict)),
                (
                    "clock",
                    models.CharField(
                        choices=[("", "Unchecked"), ("estimated", "Estimated"), ("set", "Set")],
                        default="",
                        max_length=9,
                    ),
                ),
                ("agreeing_runners", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=1000)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("sha256", models.CharField(max_length=64)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "camera",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="recordings",
                        to="races.camera",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recordings",
                        to="races.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Scan",
            fields=[
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="footage.recording",
                    ),
                ),
                ("measured", models.JSONField(null=True)),
                ("part_count", models.PositiveIntegerField(null=True)),
                ("still", models.FileField(max_length=200, upload_to="")),
                ("camera_time", models.DateTimeField(null=True)),
                ("start_seconds", models.FloatField(null=True)),
                ("lost", models.JSONField(default=list)),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scans",
                        to="races.race",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Track",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_frame", models.PositiveIntegerField()),
                ("boxes", models.BinaryField()),
                ("interest", models.FloatField()),
                ("still", models.FileField(max_length=200, upload_to="")),
                ("video", models.FileField(max_length=200, upload_to="")),
                ("masked_video", models.FileField(max_length=200, upload_to="")),
                ("bib_picture", models.FileField(blank=True, max_length=200, upload_to="")),
                ("shared_video", models.FileField(blank=True, max_length=200, upload_to="")),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracks",
                        to="footage.recording",
                    ),
                ),
            ],
            options={
                "ordering": ["-interest", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Clip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("doubt", models.CharField(blank=True, max_length=200)),
                ("bib", models.CharField(blank=True, max_length=20)),
                ("bib_is_typed", models.BooleanField(default=False)),
                ("point_is_chosen", models.BooleanField(default=False)),
                (
                    "point",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="clips",
                        to="races.recordingpoint",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="clips",
                        to="races.race",
                    ),
                ),
                (
                    "runner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="clips",
                        to="races.runner",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="clips",
                        to="footage.recording",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="clips",
                        to="footage.track",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=1000)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("metadata", models.TextField()),
                ("is_raw", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                ("is_duplicate", models.BooleanField(default=False)),
                (
                    "place",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="races.place",
                    ),
                ),
                (
                    "race",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="races.race",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="footage.recording",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScanPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
                (
                    "scan",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="footage.scan",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seconds", models.FloatField()),
                ("views", models.JSONField()),
                ("colours", models.BinaryField()),
                ("confidences", models.JSONField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("", "To review"),
                            ("automatic", "Matched"),
                            ("confirmed", "Confirmed"),
                            ("nobody", "Not a runner"),
                        ],
                        default="",
                        max_length=9,
                    ),
                ),
                ("doubt", models.CharField(blank=True, max_length=200)),
                ("candidates", models.JSONField(default=list)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "clip",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="footage.clip"
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                (
                    "track",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="footage.track"
                    ),
                ),
                (
                    "scan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="footage.scan",
                    ),
                ),
            ],
            options={
                "ordering": ["scan__camera_time", "scan__recording__name", "seconds", "pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(fields=("event", "sha256"), name="stored_once"),
        ),
        migrations.AddConstraint(
            model_name="scanpart",
            constraint=models.UniqueConstraint(fields=("scan", "index"), name="scanned_once"),
        ),
    ]
