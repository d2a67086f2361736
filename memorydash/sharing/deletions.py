"""Before a Sync folds the unpushed commits into one, marks the deletions that only those commits show."""

from pathlib import Path

from memorydash.curation.evidence import weigh
from memorydash.dialog.marks import read_progress
from memorydash.files import decode
from memorydash.hub.catalog import SavedSession, read_catalog
from memorydash.hub.contents import read_bytes
from memorydash.hub.deletions import change_deletions
from memorydash.hub.document import without_stale_title
from memorydash.hub.history import Revision, Revisions
from memorydash.hub.naming import harness_of, is_our_key, session_key
from memorydash.hub.writer import Change, Writer


def mark_deletions(writer: Writer, unpushed: Revisions) -> None:
    catalog, changes = read_catalog(writer.hub), []
    for key, revisions in unpushed.items():
        saved = catalog.with_key(key)
        if is_our_key(key) and saved and not all(revision.is_our_save for revision in revisions):
            changes += _undone_saves(writer.hub, key, revisions) + _stale_title(writer.hub, saved)
        elif is_our_key(key) and not saved:
            changes += _deleted_session(writer.hub, key, revisions)
        elif harness_of(key) and not saved:
            ours = session_key(revisions[0].document.session_id or "", harness_of(key))
            changes += [] if catalog.with_key(ours) else change_deletions(writer.hub, ours, session_deleted=True)
    if changes:
        writer.commit("mh: mark deletions", {change.path: change for change in changes}.values())


def _undone_saves(hub: Path, key: str, revisions: list[Revision]) -> list[Change]:
    evidence = weigh(revisions)
    if not evidence.progress or evidence.progress == read_progress(evidence.document.source):
        return []
    return change_deletions(hub, key, source=evidence.progress.written(key.partition("-")[0]))


def _deleted_session(hub: Path, key: str, revisions: list[Revision]) -> list[Change]:
    evidence = weigh(revisions)
    progress, last = evidence.progress, evidence.document
    is_whole = progress and len(last.exchanges) == progress.reached.exchanges
    was_curated = not (is_whole and all(revision.is_our_save for revision in revisions))
    source = progress.written(key.partition("-")[0]) if progress else ""
    return change_deletions(hub, key, source=source, session_deleted=True, was_curated=was_curated)


def _stale_title(hub: Path, saved: SavedSession) -> list[Change]:
    """A title may repeat a first question that was deleted, and no save has taken it out since."""
    text = decode(data := read_bytes(hub, saved))
    return [] if (kept := without_stale_title(text)) == text else [Change(Path(saved.path), kept.encode(), data)]
