"""Pauses and resumes a workspace."""

from django.db import transaction

from memorydash import models
from memorydash.workspaces.workspace import Workspace


@transaction.atomic
def set_paused(workspace: Workspace, *, paused: bool) -> None:
    """Resuming also resumes an enclosing workspace, since that would keep this one paused."""
    records = [workspace.stored_record()] if paused else models.Workspace.objects.filter(path__in=workspace.paused_by)
    for record in records:
        record.paused = paused
        record.save()
