"""Values that change when a tab should be drawn again, and cost only a few stats and one query."""

import time

from django.db.models import Max

from memorydash import models
from memorydash.files import stamp
from memorydash.giving.muting import muted_in
from memorydash.giving.trying import inputs_beside_the_hub
from memorydash.hub.discovery import git_folder
from memorydash.web.damage import was_damaged
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

REDRAW_EVERY = 60  # seconds, for "Saved 2 minutes ago"


def versions_of(workspace: Workspace, session: Session | None) -> dict[str, str]:
    record = models.Session.objects.filter(pk=session and session.id).annotate(last=Max("receipts"))
    receipt, *saving = record.values_list("last", "active", "state", "refused").first() or (None,)
    watched = (*_files(workspace, session), was_damaged(workspace), receipt, *saving)
    values = {"hub": _controls(workspace), "session": watched, "given": (receipt, frozenset(muted_in(workspace)))}
    values["inputs"] = inputs_beside_the_hub(workspace)
    return {name: str(hash(value)) for name, value in values.items()}


def _controls(workspace: Workspace) -> tuple[object, ...]:
    """Only what the header's controls show, since a redraw closes their open menus."""
    shape: tuple[object, ...] = ()
    if workspace.hub:
        catalog = workspace.catalog()
        shape = (catalog.current_name, *(checkpoint.name for checkpoint in catalog.checkpoints))
    return workspace.hub, workspace.paused, workspace.needs_consent, shape


def _files(workspace: Workspace, session: Session | None) -> list[object]:
    watched: list[object] = [int(time.time() // REDRAW_EVERY), workspace.settings.save_every_turn]
    watched += [workspace.paused, workspace.needs_consent, workspace.settings.map_read_only]
    if workspace.hub:
        catalog = workspace.catalog()
        own = session and catalog.with_key(session.key)
        watched += [*catalog.stamps.values(), own and stamp(own.path), stamp(git_folder(workspace.hub) / "logs/HEAD")]
    if session and session.log_path:
        watched.append(stamp(session.log_path))
    return watched
