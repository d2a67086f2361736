"""Tells what has happened to a workspace's hub, and repairs it. Home and `doctor --repair` both come here."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.marks import Progress, read_progress
from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, read_catalog
from memorydash.hub.contents import read_bytes, read_contents
from memorydash.hub.damage import find_damage
from memorydash.hub.deletions import change_deletions
from memorydash.hub.discovery import HUB_DIR
from memorydash.hub.ledger import digest, ledger_keys, read_ledger
from memorydash.hub.naming import session_key
from memorydash.hub.repair import repair
from memorydash.hub.writer import Change, writing
from memorydash.models import SaveState
from memorydash.presence import may_exist
from memorydash.saving.save import save_turn
from memorydash.saving.setting_up import create_hub
from memorydash.workspaces.pauses import copy_into_projects
from memorydash.workspaces.records import once_saved
from memorydash.workspaces.session import recorded_session
from memorydash.workspaces.workspace import Actor, Workspace


@dataclass(frozen=True)
class Trouble:
    hub: Path
    message: str
    is_removed: bool = False


def hub_trouble(workspace: Workspace) -> Trouble | None:
    """What a repair can mend. A hub that we never saved into may have come with a repository, and is left alone."""
    if hub := workspace.hub:
        message = _("Git's data in %(hub)s is damaged, so saves may fail (%(cause)s).")
        return Trouble(hub, message % {"hub": hub, "cause": cause}) if (cause := find_damage(hub)) else None
    hub = workspace.root / HUB_DIR
    if workspace.asked_hub or workspace.record.hub_path or not once_saved(workspace).exists():
        return None
    if not may_exist(hub):
        return Trouble(hub, _("The hub %s was removed, and with it the saved sessions.") % hub, is_removed=True)
    if hub.is_dir() and not hub.is_symlink() and not may_exist(hub / ".git"):
        return Trouble(hub, _("The hub %s has lost its .git folder, so nothing is saved or given.") % hub)
    return None


def repair_hub(workspace: Workspace, actor: Actor) -> str:
    """Returns what was done."""
    if actor is not Actor.PERSON:
        raise Refusal(_("Only a person can repair a hub. Ask them to press Repair on memorydash's home page."), 403)
    if not (trouble := hub_trouble(workspace)):
        if workspace.hub_problem:
            raise Refusal(workspace.hub_problem, 409)
        return _("There is nothing to repair in %s.") % workspace.root
    timeout, records = workspace.settings.child_timeout, once_saved(workspace)
    if trouble.is_removed:
        create_hub(workspace, None)
        _mark_deletions(trouble.hub, timeout, records.filter(state=SaveState.DELETED))
        records.exclude(state=SaveState.DELETED).update(state=SaveState.NEW, saved=None, title="", detail="")
        done = _(
            "%s is a new, empty hub. Import past sessions fills it from the harnesses' logs, "
            "which also have what you had deleted or forgotten in the old one."
        )
    elif repair(trouble.hub, timeout):
        done = _("%s is repaired, with all its files and its history.")
    else:
        _mark_deletions(trouble.hub, timeout, records)
        done = _("%s is repaired, with all its files. The history that could not be read is left out.")
    copy_into_projects()
    retry_pending(workspace)
    return done % trouble.hub


def retry_pending(workspace: Workspace) -> list[str]:
    """Returns why saves still fail."""
    causes = []
    for record in list(models.Session.objects.filter(workspace__path=workspace.record.path, state=SaveState.PENDING)):
        try:
            save_turn(recorded_session(record), is_late=True)
        except Refusal as refusal:
            causes.append(str(refusal))
    return causes


def _mark_deletions(hub: Path, timeout: float, records: QuerySet[models.Session]) -> None:
    """Lost commits may have been all that showed a deletion to an import or to a clone."""
    with writing(hub, timeout) as writer:
        catalog, changes = read_catalog(hub), []
        recorded = {session_key(record.id, record.harness) for record in records}
        for key in sorted({*recorded, *ledger_keys(hub)}):
            with suppress(Refusal):  # a damaged record stops that session's save, which says so
                changes += _marks_for(catalog, key, was_saved=key in recorded)
        if changes:
            writer.commit("mh: mark deletions", changes)


def _marks_for(catalog: Catalog, key: str, *, was_saved: bool) -> list[Change]:
    hub, ledger = catalog.hub, read_ledger(catalog.hub, key)
    reached = {"source": ledger.source} if ledger.source else {}
    if not (saved := catalog.with_key(key)):
        was_deleted = was_saved or ledger.path
        return change_deletions(hub, key, session_deleted=True, was_curated=True, **reached) if was_deleted else []
    if digest(data := read_bytes(hub, saved)) == ledger.digest or not data.endswith(b"\n"):
        return []
    in_file = read_progress(read_contents(hub, saved).document.source)
    was_undone = in_file and in_file < (read_progress(ledger.source) or Progress())
    return change_deletions(hub, key, **reached) if was_undone else []
