import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("footage", "0008_live_pieces"),
        ("races", "0017_live_source"),
    ]

    operations = [
        migrations.CreateModel(
            name="LiveCamera",
            fields=[
                (
                    "camera",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="live",
                        serialize=False,
                        to="races.camera",
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("noted_at", models.DateTimeField()),
                ("heard_at", models.DateTimeField(null=True)),
                ("trouble", models.CharField(blank=True, max_length=16)),
                ("is_dismissed", models.BooleanField(default=False)),
                ("filmed_until", models.DateTimeField(null=True)),
                ("bytes_per_second", models.FloatField(default=0)),
                ("view", models.CharField(blank=True, max_length=8)),
                ("view_since", models.DateTimeField(null=True)),
                ("usual_view", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="LiveTime",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="races.camera",
                    ),
                ),
                (
                    "scan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="footage.scan",
                    ),
                ),
                (
                    "sighting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="races.sighting",
                    ),
                ),
            ],
        ),
    ]
