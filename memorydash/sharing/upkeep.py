"""Brings the hubs that are already there up to what sharing needs, without waiting for their next save."""

from contextlib import suppress

from memorydash import models
from memorydash.errors import Refusal
from memorydash.hub.guard import keep_guard
from memorydash.hub.twins import has_twins, unite_twins
from memorydash.workspaces.records import workspace_by_id


def look_after_hubs() -> None:
    for number in list(models.Workspace.objects.values_list("pk", flat=True)):
        with suppress(Refusal, OSError):  # it has no hub, or trouble that Home reports
            workspace = workspace_by_id(number)
            keep_guard(workspace.git())
            if has_twins(workspace.catalog()):
                with workspace.writing() as writer:
                    unite_twins(writer)
