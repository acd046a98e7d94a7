from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sharing", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="volunteerlink",
            name="submission",
            field=models.CharField(editable=False, max_length=64, null=True, unique=True),
        ),
    ]
