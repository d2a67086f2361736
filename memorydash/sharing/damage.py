"""Restores damaged sessions before a Sync. Other clones would take the missing text for a person's deletion."""

from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.curation.evidence import weigh
from memorydash.errors import Refusal
from memorydash.hub.catalog import SavedSession, read_catalog
from memorydash.hub.contents import read_bytes
from memorydash.hub.document import render
from memorydash.hub.history import History, Revision, Revisions
from memorydash.hub.naming import is_our_key
from memorydash.hub.writer import Change, Writer
from memorydash.sharing.choices import Choices
from memorydash.sharing.sessions import SessionMerge


def mend_damage(writer: Writer, unpushed: Revisions, choices: Choices) -> None:
    """Restores the sessions that were cut short, and takes only the edits from an old editor buffer."""
    catalog, history, changes = read_catalog(writer.hub), History(writer.git, whole=True), []
    for key, revisions in unpushed.items():
        if is_our_key(key) and not revisions[0].is_our_save and (saved := catalog.with_key(key)):
            data = read_bytes(writer.hub, saved)  # which refuses git's conflict markers
            if mended := _mended(saved, history.revisions([key], 0)[key], choices):
                changes.append(Change(Path(saved.path), mended, data))
    choices.require_made()
    if changes:
        writer.commit("mh: restore missing text", changes)


def _mended(saved: SavedSession, revisions: list[Revision], choices: Choices) -> bytes | None:
    evidence = weigh(revisions)
    if evidence.document is revisions[0].document:
        return None
    if not (buffer := evidence.old_buffer):
        return next(revision.data for revision in revisions if revision.document is evidence.document)
    if merged := SessionMerge(saved.id, buffer.written, evidence.document, choices).merged(buffer.opened):
        return render(merged).encode()
    message = _("An editor wrote an old version over %s. Open that session and press Save, then sync again.")
    raise Refusal(message % saved.id, 409)
