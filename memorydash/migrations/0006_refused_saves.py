from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memorydash", "0005_briefing"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="refused",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="map_read_only",
            field=models.BooleanField(
                default=False,
                help_text="Show the map and saved sessions without their editing controls.",
                verbose_name="map is read-only",
            ),
        ),
        migrations.AlterField(
            model_name="session",
            name="state",
            field=models.CharField(
                choices=[
                    ("new", "Not saved yet"),
                    ("saved", "Saved"),
                    ("partly", "Saved in part"),
                    ("pending", "Save pending"),
                    ("paused", "Not saved: the workspace is paused"),
                    ("off", "Not saved: saving after every turn is off"),
                    ("no-hub", "Not saved: there is no hub"),
                    ("shared", "Not saved: the hub is shared with other projects"),
                    ("deleted", "Not saved: it was deleted from the hub"),
                    ("empty", "Nothing to save"),
                    ("subagent", "Not saved: it is a subagent's session"),
                ],
                default="new",
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="workspace",
            name="map_read_only",
            field=models.BooleanField(
                blank=True,
                default=None,
                help_text="Show the map and saved sessions without their editing controls.",
                null=True,
                verbose_name="map is read-only",
            ),
        ),
    ]
