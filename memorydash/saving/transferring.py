"""A person's move of a saved session to another workspace, where its later turns are then saved too."""

from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.dialog.masking import hide, mask
from memorydash.dialog.work import render_work
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.forgetting.copies import passages_in
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import read_bytes
from memorydash.hub.deletions import change_deletions, read_deletions
from memorydash.hub.ledger import Ledger, read_ledger, write_ledger
from memorydash.hub.naming import is_our_key
from memorydash.hub.structure import skip_list
from memorydash.hub.writer import Change, Writer
from memorydash.models import MutedPassage
from memorydash.saving.open_file import OpenFile, open_file, require_editable
from memorydash.saving.reading import dialog_of, find_saved
from memorydash.workspaces.forwarding import forward
from memorydash.workspaces.pausing import carry_pauses
from memorydash.workspaces.records import if_database_allows, record_if_unknown, record_session
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace


def transfer_session(source: Workspace, saved_id: str, target: Workspace) -> SavedSession:
    """Into the target's current checkpoint. It leaves the source last, so a failure between the two loses nothing."""
    if source.asked_hub or target.asked_hub or source.hub == target.require_hub():
        raise Refusal(_("These workspaces share a hub, or the harness chooses it with MH_HUB. Nothing was moved."), 409)
    require_editable(target)
    target.require_consent()
    with open_file(source, saved_id) as file, target.writing() as writer:
        session = file.session()
        _require_still_forgotten(file, session, source, target)
        file.require_whole()
        removal, key = file.removal(), _key_of_records(file, session)
        ledger = read_ledger(file.catalog.hub, key).changed_by(forgotten_in(target).redact) if key else Ledger()
        needs_masks = target.settings.mask_secrets and not source.settings.mask_secrets
        data, ledger = _masked(file, ledger) if needs_masks else (file.data, ledger)
        moved = _put_in(writer, target, file, key, data)
        if session and session.log_path:
            carry_pauses(session, target)
        if key:
            path = str(Path(moved.path).relative_to(writer.hub))
            write_ledger(writer.hub, key, ledger.updated(path=path, placed_in=""))
            forward(key, source, target)
        file.commit("curate: delete session", removal)
    with if_database_allows():
        _keep_muted(data, source, target)
        if session:
            record_if_unknown(session)
            record_session(session.found_again())
    return moved


def _key_of_records(file: OpenFile, session: Session | None) -> str:
    """Empty for a file that no turn will be added to. One that the old plugin saved has another key in its name."""
    if is_our_key(file.key):
        return file.key
    return session.key if session and find_saved(file.catalog, session.id, session.key) == file.saved else ""


def _masked(file: OpenFile, ledger: Ledger) -> tuple[bytes, Ledger]:
    found: list[str] = []

    def masked(text: str) -> str:
        return mask(text, found, secrets=True)

    def hidden(text: str) -> str:
        return hide(text, found)

    document, ledger = file.document.changed_by(masked), ledger.changed_by(masked)
    document = document.changed_by(hidden)
    return file.data if document == file.document else file.rewritten_as(document), ledger.changed_by(hidden)


def _put_in(writer: Writer, target: Workspace, file: OpenFile, key: str, data: bytes) -> SavedSession:
    """With its skip and its marks of deletion. A move that was cut short may have put it there already."""
    catalog = target.catalog()
    moved = (file.key and catalog.with_key(file.key)) or SavedSession(catalog.named(None), file.saved.file)
    is_there = moved.file in moved.checkpoint.files
    if is_there and read_bytes(catalog.hub, moved) != data:
        message = _("%s already has a session of this name. Delete one of them first.")
        raise Refusal(message % target.record.name, 409)
    changes = [skip_list(catalog, catalog.skips | {moved.id})] if file.saved.id in file.catalog.skips else []
    if key:
        changes += change_deletions(catalog.hub, key, **read_deletions(file.catalog.hub, key).as_json())
    changes += [] if is_there else [Change(Path(moved.path), data, None)]
    # A subject that is none of mh's counts as deliberate, whatever this hub's history has of the session.
    writer.commit(f"move in: {moved.id}", changes, also=[Path(moved.path)] if is_there else [])
    return moved


def _keep_muted(data: bytes, source: Workspace, target: Workspace) -> None:
    if muted := list(MutedPassage.objects.filter(workspace__path=source.record.path)):
        moved = {passage.id for passage in passages_in(data, target.settings.mask_secrets)}
        for row in (row for row in muted if row.passage in moved):
            MutedPassage.objects.get_or_create(
                workspace=target.stored_record(), passage=row.passage, defaults={"opening": row.opening}
            )


def _require_still_forgotten(file: OpenFile, session: Session | None, source: Workspace, target: Workspace) -> None:
    """A text is forgotten in one workspace. The move must bring it back in neither."""
    here, there, saved_text = forgotten_in(source), forgotten_in(target), decode(file.data)
    if there.redact(saved_text) != saved_text:
        message = _("This session holds a text that was forgotten in %s. Forget it here first.")
        raise Refusal(message % target.record.name, 409)
    if session and session.log_path and here.marks:
        messages = dialog_of(replace(session, workspace=target)).messages
        texts = (render_work(one.work) if one.work else one.text for one in messages)
        if any(here.redact(text) != text for text in texts):
            message = _("This session's log holds a text that was forgotten here. Forget it in %s first.")
            raise Refusal(message % target.record.name, 409)
