from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("board", "0002_recent_changes")]

    operations = [migrations.DeleteModel(name="TimingStamp")]
