from django.db import migrations, models

import webapp.base.codes


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="bib",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="change",
            name="former_bib",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="change",
            name="kind",
            field=models.CharField(
                choices=[
                    ("split", "Splits"),
                    ("details", "Course and runners"),
                    ("match", "Matches"),
                    ("model", "Models"),
                    ("permission", "Permissions"),
                    ("deletion", "Deletions"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="new",
            field=webapp.base.codes.WordsField(blank=True),
        ),
        migrations.AlterField(
            model_name="change",
            name="old",
            field=webapp.base.codes.WordsField(blank=True),
        ),
        migrations.AlterField(
            model_name="change",
            name="subject",
            field=webapp.base.codes.WordsField(),
        ),
        migrations.AlterField(
            model_name="change",
            name="who",
            field=webapp.base.codes.WordsField(),
        ),
    ]
