from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("races", "0016_route_direction"),
    ]

    operations = [
        migrations.AlterField(
            model_name="sighting",
            name="source",
            field=models.CharField(
                choices=[
                    ("file", "File"),
                    ("typed", "Typed"),
                    ("api", "API"),
                    ("mat", "Chip"),
                    ("video", "Video"),
                    ("live", "Live video"),
                ],
                max_length=5,
            ),
        ),
    ]
