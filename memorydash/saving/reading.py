"""The first step of a save: read all that the hub holds of one session."""

import os
from collections.abc import Container
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from memorydash.curation.alignment import infer_progress
from memorydash.curation.evidence import REVISIONS_WEIGHED, Evidence, weigh
from memorydash.dialog.cleaning import Dialog, Rules, read_dialog
from memorydash.dialog.marks import END, Mark, Progress, read_progress
from memorydash.dialog.pairing import numbered, pair
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.harnesses.registry import Home
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_bytes, read_contents
from memorydash.hub.deletions import Deletions, read_deletions
from memorydash.hub.document import Document, parse
from memorydash.hub.history import History, Revision
from memorydash.hub.ledger import Ledger, digest, read_ledger
from memorydash.hub.naming import harness_of, is_our_key, key_of, mh_key, session_key
from memorydash.saving.families import Families
from memorydash.saving.forgotten import redacted_dialog, redacted_past
from memorydash.saving.rehiding import rehidden_evidence, rehidden_ledger
from memorydash.saving.state import SavedState
from memorydash.saving.withholding import withheld_in, without_paused_todos
from memorydash.workspaces.session import Session

MODEL_LABEL = " — `"


def rules_of(session: Session) -> Rules:
    settings = session.workspace.settings
    return Rules(settings.mask_secrets, settings.record_work, session.checkout)


def dialog_of(session: Session) -> Dialog:
    dialog = read_dialog(session.read_log(), rules_of(session))
    return redacted_dialog(without_paused_todos(session, dialog), session.workspace)


@dataclass
class Reader:
    """Reads the sessions of one commit, and shares between them what is slow to find out."""

    history: History
    saved_along: Container[str] = ()  # the ids of those that the commit already holds
    is_late: bool = False
    _families: dict[Home, Families] = field(default_factory=dict)

    def read(self, session: Session, dialog: Dialog) -> SavedState:
        catalog = session.workspace.catalog()
        dialog = redacted_dialog(dialog, session.workspace)  # a text may have been forgotten during the wait
        saved = find_saved(catalog, session.id, session.key)
        ledger, deletions = read_ledger(catalog.hub, session.key), read_deletions(catalog.hub, session.key)
        copies = _copies(catalog, saved)
        newest = max(copies, key=lambda copy: os.path.getmtime(copy.path), default=None)
        data = copies[newest] if newest else None
        on_disk = Document() if data is None else parse(decode(data))

        revisions, evidence = [], Evidence.of(on_disk)
        is_untouched = newest and ledger.is_untouched(newest.path, data)
        if not is_untouched or on_disk.summarised is not None:
            revisions = self._revisions(session.id, session.key, dialog.log.began, on_disk=data)
            evidence = weigh(revisions) if revisions else evidence
            if newest and revisions[0].document is evidence.document:
                _require_one_encoding(newest, copies[newest])
            if self._was_written_off_the_branch(session, dialog, ledger, evidence):
                ledger = Ledger(left_out=ledger.left_out, set_aside=ledger.set_aside, stops_at=ledger.stops_at)
        deleted = not saved and bool(ledger.path or revisions or deletions.session_deleted)

        evidence, ledger = rehidden_evidence(evidence, dialog, ledger), rehidden_ledger(ledger, dialog)
        evidence, ledger = redacted_past(dialog, evidence, ledger)
        progress = _progress(dialog, evidence, ledger, deletions, revisions)
        logged = pair(dialog, progress.only_talk)
        left_out = numbered(logged, deletions.left_out).union(ledger.left_out)
        shared = self._shared_messages(session, dialog, is_first_save=not (saved or deleted or ledger.seen))
        return SavedState(
            session=session,
            dialog=dialog,
            logged=logged,
            withheld=withheld_in(session, dialog.log, logged, shared),
            catalog=catalog,
            saved=saved,
            copies=copies,
            on_disk=on_disk,
            revisions=revisions,
            evidence=replace(evidence, progress=progress),
            ledger=ledger.updated(left_out=sorted(left_out)),
            deletions=deletions,
            deleted=deleted,
            is_late=self.is_late,
        )

    def _revisions(self, session_id: str, key: str, since: float, on_disk: bytes | None = None) -> list[Revision]:
        """Newest first: what is on disk, then our file's past, then that of mh's."""
        found = self.history.revisions([key, old_key := mh_key(session_id, harness_of(key))], since)
        revisions = [*found[key], *(one for one in found[old_key] if one.document.session_id == session_id)]
        if on_disk is None or (revisions and revisions[0].data == on_disk):
            return revisions
        return [Revision(key, None, lambda: on_disk), *revisions]

    def _was_written_off_the_branch(self, session: Session, dialog: Dialog, ledger: Ledger, evidence: Evidence) -> bool:
        """Whether the ledger describes a save that only a side branch or a detached HEAD has."""
        if not ledger.path or (evidence.progress or Progress()) >= (read_progress(ledger.source) or Progress()):
            return False
        elsewhere = self.history.off_the_branch(session.key, dialog.log.began)[:REVISIONS_WEIGHED]
        return any(digest(revision.data) == ledger.digest for revision in elsewhere)

    def _shared_messages(self, session: Session, dialog: Dialog, *, is_first_save: bool) -> int:
        """Once a session is saved, its later forks leave the shared part to it."""
        log, catalog = dialog.log, session.workspace.catalog()
        families = self._families.setdefault(session.home, Families(session.home))

        def was_saved(other: str) -> bool:
            key = session_key(other, session.home.harness.name)
            if other in self.saved_along or find_saved(catalog, other, key):
                return True
            ledger = read_ledger(catalog.hub, key)
            if ledger.path or set(ledger.left_out) - ledger.seen.keys():
                return True
            return read_deletions(catalog.hub, key) != Deletions() or bool(self._revisions(other, key, log.began))

        others = families.relatives(log) if is_first_save else families.ancestors(log)
        return max((families.shared_messages(log, other) for other in others if was_saved(other)), default=0)


def find_saved(catalog: Catalog, session_id: str, key: str) -> SavedSession | None:
    if ours := catalog.with_key(key):
        return ours
    theirs = catalog.with_key(mh_key(session_id, harness_of(key)))
    return theirs if theirs and read_contents(catalog.hub, theirs).document.session_id == session_id else None


def _copies(catalog: Catalog, saved: SavedSession | None) -> dict[SavedSession, bytes]:
    if not saved:
        return {}
    key = key_of(saved.file)  # mh's keys collide, so there a namesake is another session
    names = saved.checkpoint.files_with_key(key) if is_our_key(key) else [saved.file]
    return {copy: read_bytes(catalog.hub, copy) for copy in (saved._replace(file=name) for name in names)}


def _require_one_encoding(saved: SavedSession, data: bytes) -> None:
    if MODEL_LABEL.encode() in data and MODEL_LABEL not in decode(data):
        raise Refusal(_("%s mixes UTF-8 with another encoding. Save it as UTF-8.") % saved.path, 409)


def _progress(
    dialog: Dialog, evidence: Evidence, ledger: Ledger, deletions: Deletions, revisions: list[Revision]
) -> Progress:
    """How far into the log the file has ever got."""
    marked = read_progress(deletions.source)
    if marked and not revisions and deletions.session_deleted and not deletions.was_curated and not evidence.progress:
        marked = marked._replace(reached=Mark())  # the log has just what the file had, so it can all come back
    recorded = read_progress(ledger.source)
    if not (evidence.progress or recorded or marked):
        versions = [revision.document.changed_by(dialog.clean) for revision in revisions[:REVISIONS_WEIGHED]]
        return infer_progress(pair(dialog, END), versions) if versions else Progress()
    known = [progress for progress in (evidence.progress, marked, recorded) if progress]
    reached = max((progress.reached for progress in (evidence.progress, marked) if progress), default=Mark())
    return Progress(reached, max(progress.only_talk for progress in known))
