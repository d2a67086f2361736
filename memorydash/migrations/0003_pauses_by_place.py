import uuid
from typing import Any

from django.db import migrations, models


def keep_pauses(apps: Any, _editor: Any) -> None:
    """They know no harness home, so they go on by the clock."""
    for pause in apps.get_model("memorydash", "Pause").objects.all():
        pause.uid = uuid.uuid4().hex
        pause.values = {"id": pause.uid, "began": pause.start, "ended": pause.end}
        pause.save()


class Migration(migrations.Migration):
    dependencies = [("memorydash", "0002_any_harness")]

    operations = [
        migrations.AddField("pause", "uid", models.CharField(default="", max_length=32), preserve_default=False),
        migrations.AddField("pause", "values", models.JSONField(default=dict), preserve_default=False),
        migrations.RunPython(keep_pauses),
        migrations.AlterField("pause", "uid", models.CharField(max_length=32, unique=True)),
        migrations.RemoveField("pause", "start"),
        migrations.RemoveField("pause", "end"),
        migrations.RemoveField("workspace", "paused"),
    ]
