import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import memorydash.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Configuration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "load_at_start",
                    models.BooleanField(
                        default=True,
                        help_text="Give notes and checkpoint memory to each session before its first request.",
                        verbose_name="load memory at session start",
                    ),
                ),
                (
                    "checkpoint_budget",
                    models.PositiveIntegerField(
                        default=20000,
                        help_text="A hard cap on saved sessions at session start. 0 gives none.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="checkpoint budget, tokens",
                    ),
                ),
                (
                    "notes_budget",
                    models.PositiveIntegerField(
                        default=16384,
                        help_text="Covers the four notes files, their notices and the frame. 0 gives none.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(4194304),
                        ],
                        verbose_name="notes budget, bytes",
                    ),
                ),
                (
                    "largest_notes_file",
                    models.PositiveIntegerField(
                        default=65536,
                        help_text="A larger file is left out and named.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4194304),
                        ],
                        verbose_name="largest notes file, bytes",
                    ),
                ),
                (
                    "recall_share",
                    models.PositiveSmallIntegerField(
                        default=50,
                        help_text="How much of the checkpoint budget may go to older exchanges that match the prompt.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="share for recall, percent",
                    ),
                ),
                (
                    "recall_scope",
                    models.CharField(
                        choices=[("loaded", "Loaded checkpoints"), ("hub", "The whole hub")],
                        default="loaded",
                        help_text="Where recall looks. Skipped sessions are never used.",
                        max_length=8,
                        verbose_name="scope of recall",
                    ),
                ),
                (
                    "save_every_turn",
                    models.BooleanField(
                        default=True,
                        help_text="When off, a session is saved only when you or the model ask.",
                        verbose_name="save after every turn",
                    ),
                ),
                (
                    "mask_secrets",
                    models.BooleanField(
                        default=True,
                        help_text="Replace keys, tokens and passwords before saving. Private spans are always masked.",
                        verbose_name="mask secrets",
                    ),
                ),
                (
                    "no_hub_hint",
                    models.BooleanField(
                        default=False,
                        help_text="Tell the model in one line that this project has no hub.",
                        verbose_name="hint when there is no hub",
                    ),
                ),
                (
                    "fallback_window",
                    models.PositiveIntegerField(
                        default=128000,
                        help_text="Used until the harness reports the model's own window.",
                        validators=[
                            django.core.validators.MinValueValidator(1000),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="fallback context window, tokens",
                    ),
                ),
                (
                    "register_tools",
                    models.BooleanField(
                        default=True,
                        help_text="Give the model the six mh tools. Read when the harness starts.",
                        verbose_name="register tools",
                    ),
                ),
                (
                    "register_skill",
                    models.BooleanField(
                        default=True,
                        help_text="Give the model the mh skill. Read when the harness starts.",
                        verbose_name="register skill",
                    ),
                ),
                (
                    "memory_tab",
                    models.BooleanField(
                        default=True,
                        help_text="Show the tab beside Chat and Trajectory. Read when the harness starts.",
                        verbose_name="Memory tab",
                    ),
                ),
                (
                    "map_read_only",
                    models.BooleanField(
                        default=False,
                        help_text="Show the map without its editing controls.",
                        verbose_name="map is read-only",
                    ),
                ),
                (
                    "map_budget",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The map marks the sessions that are over it. Empty for none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="map's budget, tokens",
                    ),
                ),
                (
                    "pool_size",
                    models.PositiveSmallIntegerField(
                        default=4,
                        help_text="The most maps that run at once. One more stops the least recently used.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(64),
                        ],
                        verbose_name="pool size",
                    ),
                ),
                (
                    "map_idle_time",
                    models.PositiveIntegerField(
                        default=600,
                        help_text="A map stops once no tab has shown it for this long.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(604800),
                        ],
                        verbose_name="idle time, seconds",
                    ),
                ),
                (
                    "port_range",
                    models.CharField(
                        blank=True,
                        help_text="Ports for the maps, such as 7800-7810. Empty for any free port.",
                        max_length=16,
                        validators=[memorydash.models.validate_ports],
                        verbose_name="port range",
                    ),
                ),
                (
                    "child_timeout",
                    models.PositiveSmallIntegerField(
                        default=20,
                        help_text="For each git command, and for a map to start.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                        verbose_name="time limit for a child process, seconds",
                    ),
                ),
            ],
            options={
                "verbose_name": "configuration",
                "verbose_name_plural": "configuration",
            },
        ),
        migrations.CreateModel(
            name="Harness",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("home", models.CharField(max_length=4096, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("origin", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("reported", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=4096)),
                ("start", models.FloatField()),
                ("end", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("cwd", models.CharField(max_length=4096)),
                ("dsh_home", models.CharField(max_length=4096)),
                ("hub", models.CharField(blank=True, max_length=4096)),
                ("active", models.DateTimeField(db_index=True)),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("new", "Not saved yet"),
                            ("saved", "Saved"),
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
                ("detail", models.TextField(blank=True)),
                ("saved", models.DateTimeField(null=True)),
                ("log_size", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "path",
                    models.CharField(
                        help_text="The project's folder.",
                        max_length=4096,
                        unique=True,
                        validators=[memorydash.models.validate_absolute],
                        verbose_name="path",
                    ),
                ),
                (
                    "paused",
                    models.BooleanField(
                        default=False,
                        help_text="Sessions get no memory, and what is said meanwhile is never saved.",
                        verbose_name="paused",
                    ),
                ),
                (
                    "hub_path",
                    models.CharField(
                        blank=True,
                        help_text="A hub to use in place of the nearest .memoryhub.",
                        max_length=4096,
                        verbose_name="hub path",
                    ),
                ),
                (
                    "notes_folder",
                    models.CharField(
                        blank=True,
                        help_text="A folder to use in place of the nearest memory/.",
                        max_length=4096,
                        verbose_name="notes folder",
                    ),
                ),
                (
                    "agreed_hub",
                    models.CharField(
                        blank=True,
                        help_text="A hub that serves other projects too, and that this workspace may save into.",
                        max_length=4096,
                        verbose_name="agreed shared hub",
                    ),
                ),
                (
                    "load_at_start",
                    models.BooleanField(
                        blank=True,
                        default=None,
                        help_text="Give notes and checkpoint memory to each session before its first request.",
                        null=True,
                        verbose_name="load memory at session start",
                    ),
                ),
                (
                    "checkpoint_budget",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="A hard cap on saved sessions at session start. 0 gives none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="checkpoint budget, tokens",
                    ),
                ),
                (
                    "notes_budget",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="Covers the four notes files, their notices and the frame. 0 gives none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(4194304),
                        ],
                        verbose_name="notes budget, bytes",
                    ),
                ),
                (
                    "largest_notes_file",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="A larger file is left out and named.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4194304),
                        ],
                        verbose_name="largest notes file, bytes",
                    ),
                ),
                (
                    "recall_share",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        default=None,
                        help_text="How much of the checkpoint budget may go to older exchanges that match the prompt.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="share for recall, percent",
                    ),
                ),
                (
                    "recall_scope",
                    models.CharField(
                        blank=True,
                        choices=[("loaded", "Loaded checkpoints"), ("hub", "The whole hub")],
                        default=None,
                        help_text="Where recall looks. Skipped sessions are never used.",
                        max_length=8,
                        null=True,
                        verbose_name="scope of recall",
                    ),
                ),
                (
                    "save_every_turn",
                    models.BooleanField(
                        blank=True,
                        default=None,
                        help_text="When off, a session is saved only when you or the model ask.",
                        null=True,
                        verbose_name="save after every turn",
                    ),
                ),
                (
                    "mask_secrets",
                    models.BooleanField(
                        blank=True,
                        default=None,
                        help_text="Replace keys, tokens and passwords before saving. Private spans are always masked.",
                        null=True,
                        verbose_name="mask secrets",
                    ),
                ),
                (
                    "no_hub_hint",
                    models.BooleanField(
                        blank=True,
                        default=None,
                        help_text="Tell the model in one line that this project has no hub.",
                        null=True,
                        verbose_name="hint when there is no hub",
                    ),
                ),
                (
                    "fallback_window",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="Used until the harness reports the model's own window.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1000),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="fallback context window, tokens",
                    ),
                ),
                (
                    "map_read_only",
                    models.BooleanField(
                        blank=True,
                        default=None,
                        help_text="Show the map without its editing controls.",
                        null=True,
                        verbose_name="map is read-only",
                    ),
                ),
                (
                    "map_budget",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="The map marks the sessions that are over it. Empty for none.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="map's budget, tokens",
                    ),
                ),
            ],
            options={
                "verbose_name": "workspace",
                "verbose_name_plural": "workspaces",
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("given", models.DateTimeField()),
                ("reason", models.CharField(max_length=8)),
                ("tokens", models.PositiveIntegerField()),
                ("sources", models.JSONField()),
                ("notices", models.JSONField()),
                ("text", models.TextField(blank=True)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="receipts", to="memorydash.session"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sessions", to="memorydash.workspace"
            ),
        ),
    ]
