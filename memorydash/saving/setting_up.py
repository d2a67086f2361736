"""Gives a workspace somewhere to save: a hub of its own, or consent to a shared one."""

from contextlib import suppress

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub import structure
from memorydash.saving.save import save_turn
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace


def create_hub(workspace: Workspace, session: Session | None) -> None:
    if workspace.asked_hub or workspace.record.hub_path:
        raise Refusal(workspace.hub_problem or _("%s already exists.") % workspace.hub, 409)
    structure.create_hub(workspace.root, workspace.settings.child_timeout, structure.FIRST_CHECKPOINT)
    save_so_far(session)


def agree_to_shared_hub(workspace: Workspace, session: Session | None) -> None:
    record = workspace.stored_record()
    record.agreed_hub = str(workspace.require_hub())
    record.save()
    save_so_far(session)


def save_so_far(session: Session | None) -> None:
    """The session that prompted this may have had its last turn. If it cannot be saved, the tab says why."""
    if session:
        with suppress(Refusal):
            save_turn(session.found_again())
