from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

FORMAT_1_BUDGET = 20_000


def keep_chosen_budgets(apps: Any, _editor: Any) -> None:
    """A budget that was changed was meant for whole sessions. What was left at its default takes the new one."""
    configuration = apps.get_model("memorydash", "Configuration").objects
    configuration.exclude(checkpoint_budget=FORMAT_1_BUDGET).update(recent_sessions="whole")
    configuration.filter(checkpoint_budget=FORMAT_1_BUDGET).update(checkpoint_budget=6_000)
    configuration.update(recall_scope="hub")
    apps.get_model("memorydash", "Workspace").objects.exclude(checkpoint_budget=None).update(recent_sessions="whole")


class Migration(migrations.Migration):
    dependencies = [
        ("memorydash", "0004_record_work"),
    ]

    operations = [
        migrations.AddField(
            model_name="configuration",
            name="recall_at_every_prompt",
            field=models.BooleanField(
                default=True,
                help_text="Give each later prompt up to 2,000 tokens of strong matches that the model has not seen.",
                verbose_name="recall at every prompt",
            ),
        ),
        migrations.AddField(
            model_name="configuration",
            name="recent_sessions",
            field=models.CharField(
                choices=[("brief", "A briefing"), ("whole", "Whole, as mh load gives them")],
                default="brief",
                help_text="A briefing says where work stopped and lists the recent sessions. Whole fills the budget.",
                max_length=8,
                verbose_name="recent sessions",
            ),
        ),
        migrations.AddField(
            model_name="receipt",
            name="prompt",
            field=models.CharField(blank=True, max_length=12),
        ),
        migrations.AddField(
            model_name="receipt",
            name="recalled",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="workspace",
            name="recall_at_every_prompt",
            field=models.BooleanField(
                blank=True,
                default=None,
                help_text="Give each later prompt up to 2,000 tokens of strong matches that the model has not seen.",
                null=True,
                verbose_name="recall at every prompt",
            ),
        ),
        migrations.AddField(
            model_name="workspace",
            name="recent_sessions",
            field=models.CharField(
                blank=True,
                choices=[("brief", "A briefing"), ("whole", "Whole, as mh load gives them")],
                default=None,
                help_text="A briefing says where work stopped and lists the recent sessions. Whole fills the budget.",
                max_length=8,
                null=True,
                verbose_name="recent sessions",
            ),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="checkpoint_budget",
            field=models.PositiveIntegerField(
                default=6000,
                help_text="A hard cap on the briefing and recall at session start. At 6,000, the default, it is also kept to 5 percent of the model's window. 0 gives none.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000000),
                ],
                verbose_name="checkpoint budget, tokens",
            ),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="recall_scope",
            field=models.CharField(
                choices=[("loaded", "Loaded checkpoints"), ("hub", "The whole hub")],
                default="hub",
                help_text="Where recall looks. Skipped sessions are never used.",
                max_length=8,
                verbose_name="scope of recall",
            ),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="recall_share",
            field=models.PositiveSmallIntegerField(
                default=50,
                help_text="With whole sessions, how much of the budget may go to what matches the prompt. 0 turns all recall off.",
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)],
                verbose_name="share for recall, percent",
            ),
        ),
        migrations.AlterField(
            model_name="workspace",
            name="checkpoint_budget",
            field=models.PositiveIntegerField(
                blank=True,
                default=None,
                help_text="A hard cap on the briefing and recall at session start. At 6,000, the default, it is also kept to 5 percent of the model's window. 0 gives none.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000000),
                ],
                verbose_name="checkpoint budget, tokens",
            ),
        ),
        migrations.AlterField(
            model_name="workspace",
            name="recall_share",
            field=models.PositiveSmallIntegerField(
                blank=True,
                default=None,
                help_text="With whole sessions, how much of the budget may go to what matches the prompt. 0 turns all recall off.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)],
                verbose_name="share for recall, percent",
            ),
        ),
        migrations.CreateModel(
            name="MutedPassage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("passage", models.CharField(max_length=16)),
                ("opening", models.CharField(max_length=120)),
                (
                    "workspace",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memorydash.workspace"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("workspace", "passage"), name="muted_once")],
            },
        ),
        migrations.RunPython(keep_chosen_budgets),
    ]
