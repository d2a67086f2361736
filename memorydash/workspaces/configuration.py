"""The settings in force. They are cached, and every change, from any process, applies at once."""

import copy
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from memorydash.files import Stamp, stamp
from memorydash.models import OVERRIDABLE, Configuration, Connection, MutedPassage, Origin, Pause, Workspace
from memorydash.workspaces.spare import keep_spare


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Shared between threads: change a copy from the database, never these rows."""

    configuration: Configuration
    workspaces: dict[str, Workspace]
    pause_copies: list[Pause]
    _effective: dict[int | None, Configuration] = field(default_factory=dict)

    @cached_property
    def origins(self) -> list[str]:
        return list(Origin.objects.values_list("origin", flat=True))

    @cached_property
    def muted(self) -> dict[int, set[str]]:
        """The ids of the passages that are never recalled, by workspace."""
        muted: dict[int, set[str]] = {}
        for workspace, passage in MutedPassage.objects.values_list("workspace", "passage"):
            muted.setdefault(workspace, set()).add(passage)
        return muted

    def for_workspace(self, workspace: Workspace) -> Configuration:
        if workspace.pk not in self._effective:
            effective = copy.copy(self.configuration)
            for name in OVERRIDABLE:
                if (value := getattr(workspace, name)) not in (None, ""):
                    setattr(effective, name, value)
            self._effective[workspace.pk] = effective
        return self._effective[workspace.pk]


def current() -> Snapshot:
    return _read(settings.STATE_DIR, stamp(_marker()))


def stored_configuration() -> Configuration:
    return Configuration.objects.first() or Configuration(pk=1)


@lru_cache(maxsize=1)
def _read(_state: Path, _stamp: Stamp | None) -> Snapshot:
    workspaces = {workspace.path: workspace for workspace in Workspace.objects.all()}
    return Snapshot(stored_configuration(), workspaces, list(Pause.objects.all()))


def _marker() -> str:
    return f"{settings.STATE_DIR}/settings.changed"


@receiver([post_save, post_delete], sender=Pause)
@receiver([post_save, post_delete], sender=Workspace)
@receiver([post_save, post_delete], sender=Configuration)
@receiver([post_save, post_delete], sender=Origin)
@receiver([post_save, post_delete], sender=MutedPassage)
@receiver([post_save, post_delete], sender=Connection)
def _announce(*, raw: bool = False, **_rest: Any) -> None:
    def touch() -> None:
        _read.cache_clear()
        Path(_marker()).touch()
        if not raw:  # raw rows are being restored from the spare
            with suppress(OSError):  # the change itself has been made
                keep_spare()

    transaction.on_commit(touch)
