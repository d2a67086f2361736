"""A person's move of a saved session to another workspace, where its later turns are then saved too."""

from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.dialog.work import render_work
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.catalog import SavedSession
from memorydash.hub.deletions import change_deletions, read_deletions
from memorydash.hub.document import parse
from memorydash.hub.ledger import write_ledger
from memorydash.hub.naming import is_our_key
from memorydash.hub.structure import skip_list
from memorydash.hub.writer import Change, Writer
from memorydash.saving.open_file import OpenFile, open_file, require_editable, session_of
from memorydash.saving.reading import dialog_of
from memorydash.workspaces.forwarding import forward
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
        session = session_of(parse(decode(file.data)))
        _require_still_forgotten(file, session, source, target)
        file.require_whole()
        removal = file.removal()
        moved = _put_in(writer, target, file)
        if is_our_key(file.key):
            forward(file.key, source, target)
        file.commit("curate: delete session", removal)
    if session:
        with if_database_allows():
            record_if_unknown(session)
            record_session(session.found_again())
    return moved


def _put_in(writer: Writer, target: Workspace, file: OpenFile) -> SavedSession:
    """With all that records what was kept out of it."""
    catalog = target.catalog()
    moved = SavedSession(catalog.named(None), file.saved.file)
    if moved.file in moved.checkpoint.files or (file.key and catalog.with_key(file.key)):
        message = _("%s already has a session of this name. Delete one of them first.")
        raise Refusal(message % target.record.name, 409)
    changes = [skip_list(catalog, catalog.skips | {moved.id})] if file.saved.id in file.catalog.skips else []
    if is_ours := is_our_key(file.key):
        changes += change_deletions(catalog.hub, file.key, **dict(read_deletions(file.catalog.hub, file.key)))
    place = {"path": str(Path(moved.path).relative_to(catalog.hub)), "placed_in": ""}
    ledger = file.ledger().model_copy(update=place)
    # A subject that is none of mh's counts as deliberate, whatever this hub's history has of the session.
    writer.commit(f"move in: {moved.id}", [*changes, Change(Path(moved.path), file.data, None)])
    if is_ours:
        write_ledger(catalog.hub, file.key, ledger)
    return moved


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
