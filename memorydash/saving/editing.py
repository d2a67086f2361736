"""A person's edit, deletion or move of a saved session. It needs no log, so it serves any file in the hub.

The commits have the subjects that mh gives its own, which is how later saves know that a person made them.
"""

from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.curation.parts import Part, parts_of, whole_fingerprint, with_part
from memorydash.dialog.masking import hide, mask
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.catalog import SavedSession
from memorydash.hub.document import Document, Exchange
from memorydash.hub.normalise import normalise, storable
from memorydash.hub.structure import skip_list
from memorydash.hub.writer import Change
from memorydash.saving.open_file import OpenFile, open_file
from memorydash.saving.reading import dialog_of
from memorydash.saving.requests import Stale
from memorydash.workspaces.workspace import Workspace


def edit_part(workspace: Workspace, saved_id: str, fingerprint: str, question: str, answer: str) -> int:
    """Returns the part's number."""
    with open_file(workspace, saved_id) as file:
        part = _find_part(file, fingerprint)
        if part.number and part.exchange.question and not question.strip():
            raise Refusal(_("The question is empty. Write one, or delete the exchange."))
        if not part.number and not answer.strip():
            raise Refusal(_("The text is empty. Write some, or cancel."))
        known, found = _hidden_values(file), list[str]()

        def cleaned(typed: str, old: str) -> str:
            """A side that was not touched stays as it is, with any mask that the person has undone elsewhere."""
            if storable(typed).strip() == old:
                return old
            masked = mask(hide(storable(typed), known), found, secrets=workspace.settings.mask_secrets)
            return normalise(forgotten_in(workspace).redact(masked))

        old = part.exchange
        new = Exchange(cleaned(question, old.question), cleaned(answer, old.answer), old.model)
        if new != old:
            # mh edits no summary. A subject that is none of mh's counts as deliberate; see hub/history.py.
            verb = f"curate: rewrite exchange {part.number} of" if part.number else "summary: rewrite"
            _rewrite(file, verb, with_part(file.document, part.number, new).changed_by(lambda text: hide(text, found)))
            file.update_ledger(file.ledger().changed_by(lambda text: hide(text, found)))
        return part.number


def delete_exchange(workspace: Workspace, saved_id: str, fingerprint: str) -> int:
    """Returns the number of the part that is now nearest to its place."""
    with open_file(workspace, saved_id) as file:
        part = _find_part(file, fingerprint)
        rest = with_part(file.document, part.number, None)
        if not part.number or not (rest.exchanges or rest.lead):
            raise Refusal(_("This cannot be deleted alone. Edit it, or delete the session."), 409)
        _rewrite(file, f"curate: drop exchange {part.number} of", rest)
        return min(part.number, len(rest.exchanges))


def delete_session(workspace: Workspace, saved_id: str, fingerprint: str) -> SavedSession:
    with open_file(workspace, saved_id) as file:
        if whole_fingerprint(decode(file.data)) != fingerprint:
            raise Stale
        file.commit_outside_edits()
        file.commit("curate: delete session", file.removal())
        return file.saved


def move_session(workspace: Workspace, saved_id: str, checkpoint: str) -> SavedSession:
    """What the session says does not matter here, so a turn that was saved meanwhile is no obstacle."""
    with open_file(workspace, saved_id) as file:
        old, new = file.saved, file.saved._replace(checkpoint=file.catalog.named(checkpoint))
        if new == old:
            return old
        if old.checkpoint.name != saved_id.rpartition("/")[0]:
            raise Stale
        if new.file in new.checkpoint.files or (file.key and new.checkpoint.files_with_key(file.key)):
            raise Refusal(_("%s already has a session of this name. Delete one of them first.") % checkpoint, 409)
        file.require_only_copy()
        changes, skips = [Change(Path(new.path), file.data, file.data, file.path)], file.catalog.skips
        if old.id in skips or "skip.toml" in file.catalog.broken:
            changes.append(skip_list(file.catalog, skips - {old.id} | {new.id}))
        ledger = file.ledger()
        file.writer.commit(f"curate: move {old.file} {old.checkpoint.name} -> {new.checkpoint.name}", changes)
        file.update_ledger(ledger.updated(placed_in=""))
        return new


def _find_part(file: OpenFile, fingerprint: str) -> Part:
    if part := next((part for part in parts_of(file.document) if part.fingerprint == fingerprint), None):
        return part
    raise Stale


def _rewrite(file: OpenFile, verb: str, document: Document) -> None:
    data = file.rewritten_as(document)
    file.require_whole()
    file.commit(verb, [Change(file.path, data, file.data)])


def _hidden_values(file: OpenFile) -> list[str]:
    """What the session's log shows to be secret, if this machine has the log."""
    with suppress(Refusal, OSError):
        if session := file.session():
            return list(dialog_of(session).hidden)
    return []
