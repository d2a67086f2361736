"""What people and the model do to a workspace and its hub, other than saving and loading."""

import os
from contextlib import suppress

from django.db import transaction
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub import structure
from memorydash.hub import sync as remote
from memorydash.hub.writer import writing
from memorydash.models import Workspace
from memorydash.saving.save import By, save
from memorydash.search import queries
from memorydash.workspaces.records import stored_workspace
from memorydash.workspaces.workspace import Caller, Place, locate

FIRST_CHECKPOINT = "main"
MOST_RESULTS = 50


def add_workspace(path: str, dsh_home: str) -> Workspace:
    # File managers and shells put quotes around a copied path.
    path = os.path.expanduser(path.strip().strip("\"'"))
    if not os.path.isabs(path) or "\0" in path:
        raise Refusal(_("Give the whole path, starting with / or ~."))
    return stored_workspace(locate(Caller("", path, dsh_home)))


@transaction.atomic
def set_paused(place: Place, *, paused: bool) -> None:
    """Resuming also resumes an enclosing workspace, since that would keep this one paused."""
    for workspace in [stored_workspace(place)] if paused else Workspace.objects.filter(path__in=place.paused_by):
        workspace.paused = paused
        workspace.save()


def agree_to_shared_hub(place: Place) -> None:
    workspace = stored_workspace(place)
    workspace.agreed_hub = str(place.require_hub())
    workspace.save()
    _save_so_far(place)


def create_hub(place: Place) -> None:
    if place.caller.hub or place.workspace.hub_path:
        raise Refusal(place.hub_problem or _("%s already exists.") % place.hub, 409)
    hub = structure.create_hub(place.root, place.settings.child_timeout)
    with writing(hub, place.settings.child_timeout) as writer:
        structure.create_checkpoint(writer, FIRST_CHECKPOINT)
    _save_so_far(place)


def create_checkpoint(place: Place, name: str | None = None, under: str | None = None, at: str | None = None) -> str:
    with place.writing() as writer:
        return structure.create_checkpoint(writer, name, under, at)


def switch_checkpoint(place: Place, name: str) -> None:
    with place.writing() as writer:
        structure.set_current(writer, name)


def set_skipped(place: Place, session_id: str, *, skipped: bool) -> None:
    with place.writing() as writer:
        structure.set_skipped(writer, session_id, skipped=skipped)


def search(place: Place, query: str, limit: int = 10) -> list[queries.Result]:
    return queries.search(place.catalog(), query, min(limit, MOST_RESULTS))


def sync(place: Place) -> None:
    remote.sync(place.require_hub(), place.settings.child_timeout)


def _save_so_far(place: Place) -> None:
    """The session that prompted this may have had its last turn. If it cannot be saved, the tab says why."""
    if place.caller.session_id:
        with suppress(Refusal):
            save(place.caller, By.TURN)
