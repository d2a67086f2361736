from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memorydash", "0003_pauses_by_place"),
    ]

    operations = [
        migrations.AddField(
            model_name="configuration",
            name="record_work",
            field=models.BooleanField(
                default=True,
                help_text="Add the changed files, commits, failed commands and open todos after each answer.",
                verbose_name="record work",
            ),
        ),
        migrations.AddField(
            model_name="workspace",
            name="record_work",
            field=models.BooleanField(
                blank=True,
                default=None,
                help_text="Add the changed files, commits, failed commands and open todos after each answer.",
                null=True,
                verbose_name="record work",
            ),
        ),
    ]
