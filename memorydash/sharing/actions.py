"""What a person can do to share a workspace's hub. The tab and the commands both come here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.address import checked_address
from memorydash.hub.catalog import read_catalog
from memorydash.hub.damage import find_damage
from memorydash.hub.remote import set_address
from memorydash.hub.structure import FIRST_CHECKPOINT, create_checkpoint, new_hub
from memorydash.hub.sync import divergence, note_published
from memorydash.hub.writer import writing
from memorydash.sharing.choices import Choices
from memorydash.sharing.progress import Progress
from memorydash.sharing.sync import Sync
from memorydash.workspaces.records import if_database_allows
from memorydash.workspaces.workspace import Actor, Workspace


def sync(workspace: Workspace, actor: Actor, choices: Choices, progress: Progress) -> str:
    """Returns how that leaves the hub, in words."""
    _require_person(actor)
    was = workspace.catalog().current_name
    with _naming_damage(hub := workspace.require_hub()):
        _sync_of(workspace, hub, choices, progress).run()
    _keep_listed(workspace)
    state, current = divergence(workspace.git()), workspace.catalog().current_name
    if state and state.is_in_step:
        outcome = _("The hub and its remote are in step.")
    else:
        outcome = _("Synced. The hub has changed since, so sync again to share that too.")
    moved = [] if current == was else [_("New sessions now start from %s.") % current]
    return " ".join([outcome, *dict.fromkeys(progress.notices), *moved])


def check_remote(workspace: Workspace, progress: Progress) -> None:
    with _naming_damage(hub := workspace.require_hub()):
        _sync_of(workspace, hub, Choices(), progress).check()


def use_remote(workspace: Workspace, actor: Actor, address: str) -> None:
    _require_person(actor)
    address = checked_address(address, workspace.root)
    with workspace.writing() as writer:
        note_published(writer.git)
        set_address(writer.git, address)


def join(workspace: Workspace, actor: Actor, address: str, choices: Choices, progress: Progress) -> str:
    """With no hub of its own, the workspace gets a copy of the remote's, whole or not at all, and pushes nothing.
    A hub that it has is merged with the remote's."""
    _require_person(actor)
    if workspace.hub_problem:
        raise Refusal(workspace.hub_problem, 409)
    if workspace.hub and not workspace.needs_consent:
        use_remote(workspace, actor, address)
        return sync(workspace, actor, choices, progress)

    address, timeout = checked_address(address, workspace.root), workspace.settings.child_timeout
    with new_hub(workspace.root, timeout) as hub:
        with writing(hub, timeout) as writer:
            set_address(writer.git, address)
        _sync_of(workspace, hub, choices, progress).pull()
        with writing(hub, timeout) as writer:
            note_published(writer.git)
            if not read_catalog(hub).checkpoints:
                create_checkpoint(writer, FIRST_CHECKPOINT)
        current = read_catalog(hub).current_name
    _keep_listed(workspace)
    return " ".join([_("Joined the shared hub."), _("New sessions now start from %s.") % current])


def _sync_of(workspace: Workspace, hub: Path, choices: Choices, progress: Progress) -> Sync:
    marks = forgotten_in(workspace).marks
    return Sync(hub, workspace.settings.child_timeout, workspace.root, marks, choices, progress)


@contextmanager
def _naming_damage(hub: Path) -> Iterator[None]:
    """Git blames the remote for objects that are missing here."""
    try:
        yield
    except Refusal as refusal:
        if refusal.status != 503 or not find_damage(hub):
            raise
        message = _("Git's data in %s is damaged. Press Repair on the home page, or run `memorydash doctor --repair`.")
        raise Refusal(message % hub, 503) from refusal


def _keep_listed(workspace: Workspace) -> None:
    """Home and `doctor` examine only the workspaces that they know, and a terminal may be the first to use one."""
    with if_database_allows():
        workspace.stored_record()


def _require_person(actor: Actor) -> None:
    if actor is not Actor.PERSON:
        raise Refusal(_("Only a person can share a hub. Ask them to use Sync in the Memory tab, or a terminal."), 403)
