"""Configuration and small records. The memory itself is in files."""

import os
import re
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

DEFAULT_BUDGET, LARGEST_BUDGET = 6_000, 1_000_000_000


def between(low: int, high: int) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def parse_ports(text: str) -> range:
    """Port 0 stands for any free port."""
    if not text:
        return range(1)
    found = re.fullmatch(r"(\d{1,5})(?:\s*[-–]\s*(\d{1,5}))?", text)
    if not found or not 1024 <= int(found[1]) <= int(found[2] or found[1]) <= 65535:
        raise ValidationError(_("Give two ports from 1024 to 65535, the lower first, such as 7800-7810."))
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def validate_ports(text: str) -> None:
    parse_ports(text)


def validate_absolute(path: str) -> None:
    if not os.path.isabs(os.path.expanduser(path)):
        raise ValidationError(_("Give the whole path, starting with / or ~."))


class Configuration(models.Model):
    """There is one row."""

    load_at_start = models.BooleanField(
        _("load memory at session start"),
        default=True,
        help_text=_("Give notes and checkpoint memory to each session before its first request."),
    )
    checkpoint_budget = models.PositiveIntegerField(
        _("checkpoint budget, tokens"),
        default=DEFAULT_BUDGET,
        validators=between(0, LARGEST_BUDGET),
        help_text=_(
            "A hard cap on the briefing and recall at session start. At 6,000, the default, it is also kept to "
            "5 percent of the model's window. 0 gives none."
        ),
    )
    recent_sessions = models.CharField(
        _("recent sessions"),
        max_length=8,
        default="brief",
        choices=[("brief", _("A briefing")), ("whole", _("Whole, as mh load gives them"))],
        help_text=_("A briefing says where work stopped and lists the recent sessions. Whole fills the budget."),
    )
    recall_at_every_prompt = models.BooleanField(
        _("recall at every prompt"),
        default=True,
        help_text=_("Give each later prompt up to 2,000 tokens of strong matches that the model has not seen."),
    )
    notes_budget = models.PositiveIntegerField(
        _("notes budget, bytes"),
        default=16_384,
        validators=between(0, 4_194_304),
        help_text=_("Covers the four notes files, their notices and the frame. 0 gives none."),
    )
    largest_notes_file = models.PositiveIntegerField(
        _("largest notes file, bytes"),
        default=65_536,
        validators=between(1, 4_194_304),
        help_text=_("A larger file is left out and named."),
    )
    recall_share = models.PositiveSmallIntegerField(
        _("share for recall, percent"),
        default=50,
        validators=between(0, 100),
        help_text=_(
            "With whole sessions, how much of the budget may go to what matches the prompt. 0 turns all recall off."
        ),
    )
    recall_scope = models.CharField(
        _("scope of recall"),
        max_length=8,
        default="hub",
        choices=[("loaded", _("Loaded checkpoints")), ("hub", _("The whole hub"))],
        help_text=_("Where recall looks. Skipped sessions are never used."),
    )
    save_every_turn = models.BooleanField(
        _("save after every turn"),
        default=True,
        help_text=_("When off, a session is saved only when you or the model ask."),
    )
    mask_secrets = models.BooleanField(
        _("mask secrets"),
        default=True,
        help_text=_("Replace keys, tokens and passwords before saving. Private spans are always masked."),
    )
    record_work = models.BooleanField(
        _("record work"),
        default=True,
        help_text=_("Add the changed files, commits, failed commands and open todos after each answer."),
    )
    no_hub_hint = models.BooleanField(
        _("hint when there is no hub"),
        default=False,
        help_text=_("Tell the model in one line that this project has no hub."),
    )
    fallback_window = models.PositiveIntegerField(
        _("fallback context window, tokens"),
        default=128_000,
        validators=between(1_000, LARGEST_BUDGET),
        help_text=_("Used until the harness reports the model's own window."),
    )
    register_tools = models.BooleanField(
        _("register tools"),
        default=True,
        help_text=_("Give the model the six mh tools. Read when the harness starts."),
    )
    register_skill = models.BooleanField(
        _("register skill"),
        default=True,
        help_text=_("Give the model the mh skill. Read when the harness starts."),
    )
    memory_tab = models.BooleanField(
        _("Memory tab"),
        default=True,
        help_text=_("Show the tab beside Chat and Trajectory. Read when the harness starts."),
    )
    map_read_only = models.BooleanField(
        _("map is read-only"),
        default=False,
        help_text=_("Show the map and saved sessions without their editing controls."),
    )
    map_budget = models.PositiveIntegerField(
        _("map's budget, tokens"),
        null=True,
        blank=True,
        validators=between(1, LARGEST_BUDGET),
        help_text=_("The map marks the sessions that are over it. Empty for none."),
    )
    pool_size = models.PositiveSmallIntegerField(
        _("pool size"),
        default=4,
        validators=between(1, 64),
        help_text=_("The most maps that run at once. One more stops the least recently used."),
    )
    map_idle_time = models.PositiveIntegerField(
        _("idle time, seconds"),
        default=600,
        validators=between(1, 604_800),
        help_text=_("A map stops once no tab has shown it for this long."),
    )
    port_range = models.CharField(
        _("port range"),
        max_length=16,
        blank=True,
        validators=[validate_ports],
        help_text=_("Ports for the maps, such as 7800-7810. Empty for any free port."),
    )
    child_timeout = models.PositiveSmallIntegerField(
        _("time limit for a child process, seconds"),
        default=20,
        validators=between(1, 3_600),
        help_text=_("For each git command, and for a map to start."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("configuration")

    def __str__(self) -> str:
        return str(_("For all workspaces"))


class Workspace(models.Model):
    path = models.CharField(
        _("path"),
        max_length=4096,
        unique=True,
        validators=[validate_absolute],
        help_text=_("The project's folder."),
    )
    hub_path = models.CharField(
        _("hub path"),
        max_length=4096,
        blank=True,
        help_text=_("A hub to use in place of the nearest .memoryhub."),
    )
    notes_folder = models.CharField(
        _("notes folder"),
        max_length=4096,
        blank=True,
        help_text=_("A folder to use in place of the nearest memory/."),
    )
    agreed_hub = models.CharField(
        _("agreed shared hub"),
        max_length=4096,
        blank=True,
        help_text=_("A hub that serves other projects too, and that this workspace may save into."),
    )

    class Meta:
        verbose_name = _("workspace")
        verbose_name_plural = _("workspaces")

    def __str__(self) -> str:
        return self.path

    def clean(self) -> None:
        if os.path.isabs(path := os.path.expanduser(self.path)) and "\0" not in path:
            self.path = os.path.realpath(path)

    @property
    def name(self) -> str:
        return os.path.basename(self.path) or self.path


# A workspace has its own copy of each of these settings, where empty means "as configured".
OVERRIDABLE = (
    "load_at_start",
    "checkpoint_budget",
    "recent_sessions",
    "recall_at_every_prompt",
    "notes_budget",
    "largest_notes_file",
    "recall_share",
    "recall_scope",
    "save_every_turn",
    "mask_secrets",
    "record_work",
    "no_hub_hint",
    "fallback_window",
    "map_read_only",
    "map_budget",
)
for _setting in Configuration._meta.fields:
    if _setting.name in OVERRIDABLE:
        _options: dict[str, Any] = {**_setting.deconstruct()[3], "null": True, "blank": True, "default": None}
        type(_setting)(**_options).contribute_to_class(Workspace, _setting.name)


class Pause(models.Model):
    """A copy of one of the pauses that a project keeps; see workspaces/pauses.py."""

    uid = models.CharField(max_length=32, unique=True)
    path = models.CharField(max_length=4096)  # not a relation: a pause outlives its workspace's record
    values = models.JSONField()

    def __str__(self) -> str:
        return self.path


class Connection(models.Model):
    """A harness home that `connect` has set up."""

    harness = models.CharField(max_length=16, default="dsh")
    home = models.CharField(max_length=4096, unique=True)

    def __str__(self) -> str:
        return self.home


class Origin(models.Model):
    """Where a harness's web page was opened, which may therefore frame ours."""

    origin = models.CharField(max_length=64, primary_key=True)
    reported = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.origin


class SaveState(models.TextChoices):
    NEW = "new", _("Not saved yet")
    SAVED = "saved", _("Saved")
    PARTLY = "partly", _("Saved in part")
    PENDING = "pending", _("Save pending")
    PAUSED = "paused", _("Not saved: the workspace is paused")
    OFF = "off", _("Not saved: saving after every turn is off")
    NO_HUB = "no-hub", _("Not saved: there is no hub")
    SHARED = "shared", _("Not saved: the hub is shared with other projects")
    DELETED = "deleted", _("Not saved: it was deleted from the hub")
    EMPTY = "empty", _("Nothing to save")
    SUBAGENT = "subagent", _("Not saved: it is a subagent's session")


class Session(models.Model):
    id = models.CharField(max_length=200, primary_key=True)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="sessions")
    cwd = models.CharField(max_length=4096)
    harness = models.CharField(max_length=16, default="dsh")
    home = models.CharField(max_length=4096)  # the harness's
    hub = models.CharField(max_length=4096, blank=True)  # the harness's MH_HUB
    active = models.DateTimeField(db_index=True)
    title = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=8, choices=SaveState, default=SaveState.NEW)
    detail = models.TextField(blank=True)  # why a save is pending; in English, since a model reads it too
    refused = models.TextField(blank=True, db_default="")  # why the last save that someone asked for failed
    saved = models.DateTimeField(null=True)
    log_size = models.PositiveBigIntegerField(default=0)  # how much of the log has been dealt with

    def __str__(self) -> str:
        return self.title or self.id


class Receipt(models.Model):
    """What a session was given."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="receipts")
    given = models.DateTimeField()
    reason = models.CharField(max_length=8)  # startup, resume, compact, prompt or load
    prompt = models.CharField(max_length=12, blank=True)  # its digest, by which the log gives its text
    tokens = models.PositiveIntegerField()
    sources = models.JSONField()  # giving.frame.Source rows, each with the ids of its passages
    notices = models.JSONField()
    text = models.TextField(blank=True)  # emptied once it is no longer among the newest
    recalled = models.JSONField(default=list)  # giving.frame.RecalledPassage rows, emptied with the text

    def __str__(self) -> str:
        return f"{self.reason}, {self.tokens} tokens"


class MutedPassage(models.Model):
    """One that the person does not want recalled again."""

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    passage = models.CharField(max_length=16)
    opening = models.CharField(max_length=120)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "passage"], name="muted_once")]

    def __str__(self) -> str:
        return self.opening
