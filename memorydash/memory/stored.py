"""One session as its hub holds it, and the changes that bring the hub up to date."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memorydash.dsh.bridge import Dialog
from memorydash.dsh.homes import escape_id
from memorydash.files import decode
from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.hub.contents import read_bytes, read_contents
from memorydash.hub.document import Document, Exchange, parse, render
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.hub.ledger import Ledger, read_ledger
from memorydash.hub.naming import file_name, old_plugin_key, session_key
from memorydash.hub.structure import skip_list
from memorydash.hub.writer import Change
from memorydash.memory.curation import Draft, Entry, reconcile
from memorydash.memory.place import Place
from memorydash.memory.withheld import Withholding

VERSIONS_REMEMBERED = 200


@dataclass(frozen=True)
class Plan:
    saved: SavedSession | None
    changes: list[Change]
    also: list[Path]  # to commit as they are
    ledger: Ledger


class Stored:
    """Read under the hub's lock when a write will follow."""

    def __init__(
        self, place: Place, dialog: Dialog, catalog: Catalog, git: Git, history: History | None = None
    ) -> None:
        self.dialog, self.catalog, self._git, self._history = dialog, catalog, git, history
        self.id = place.caller.session_id
        self.key = session_key(self.id)
        self.ledger = read_ledger(catalog.hub, self.key)
        self.saved = find_saved(catalog, self.id)
        self.data = read_bytes(catalog.hub, self.saved) if self.saved else None
        self.document = Document() if self.data is None else parse(decode(self.data))
        self.withheld = Withholding(place, dialog, self._ever_saved)

        last_known = self.document
        self.deleted = False
        if not self.saved and not self.ledger.emptied:
            # What a person brings back is the last version, with its edits and deletions.
            last_known = next(self._versions(self.id, dialog.log.header.created), last_known)
            self.deleted = bool(self.ledger.path) or last_known != Document()
        self.draft: Draft = reconcile(
            dialog.said,
            last_known,
            self.ledger,
            reverted=not self.saved or _digest(self.data) in self.ledger.replaced,
            earlier=lambda: self._versions(self.id),
            withheld=self.withheld,
        )

    @property
    def placed_automatically(self) -> bool:
        return not self.saved or self.saved.checkpoint.created == self.ledger.placed_in

    @property
    def is_current(self) -> bool:
        return self.draft.says_the_same_as(self.document)

    def plan(self, checkpoint: Checkpoint | None, *, chosen: bool) -> Plan:
        """`checkpoint` moves the session; `chosen` says that someone has now decided where it belongs."""
        hub, draft, old = self.catalog.hub, self.draft, self.saved
        ledger = draft.record_in(self.ledger)
        if draft.is_empty:
            changes = [Change(Path(old.path), None, self.data), *self._skips(old, None)[1:]] if old else []
            return Plan(None, changes, [], replace(ledger, path="", emptied=bool(old) or ledger.emptied))

        taken_over = bool(old) and not self._is_ours
        if taken_over or (self.deleted and not self.ledger.path):
            self._mask_again()
        data, source = self.data, self.document.source
        if taken_over or not self.is_current:
            document = draft.document(escape_id(self.id))
            data, source = render(document).encode(), document.source
        home = checkpoint or (old.checkpoint if old else self.catalog.named(None))
        new = SavedSession(home, self._file_name())
        path, origin = Path(new.path), Path(old.path) if old and old.path != new.path else None
        changes = []
        if data != self.data or origin:
            skips = self._skips(old, new) if old and origin else []
            changes = [*skips[:1], Change(path, data, self.data, origin), *skips[1:]]

        relative, digest = str(path.relative_to(hub)), _digest(data)
        committed = (relative, digest) == (self.ledger.path, self.ledger.digest)
        also = [] if committed else [path, *([hub / self.ledger.path] if self.ledger.path else [])]
        replaced = [*ledger.replaced, _digest(self.data)] if data != self.data else ledger.replaced
        ledger = replace(
            ledger,
            source=source,
            path=relative,
            digest=digest,
            replaced=replaced[-VERSIONS_REMEMBERED:],
            placed_in=home.created if self.placed_automatically and not chosen else "",
            emptied=False,
        )
        return Plan(new, changes, also, ledger)

    @property
    def _is_ours(self) -> bool:
        return self.saved is not None and self.saved.file.endswith(f"_{self.key}.md")

    def _file_name(self) -> str:
        """Its stamp follows the dialog, but not while skipped: mh skips by name."""
        old, draft = self.saved, self.draft
        if old and self._is_ours:
            grew = draft.seen != self.ledger.seen and not self.is_current
            if not grew or old.id in self.catalog.skips or "skip.toml" in self.catalog.broken:
                return old.file
        kept = (said.last.time for said in draft.said if said.id in draft.seen and said.id not in draft.left_out)
        return file_name(self.key, max(kept, default=0) or time.time())

    def _skips(self, old: SavedSession, new: SavedSession | None) -> list[Change]:
        """For before and after a skipped file is renamed, so that it is skipped at every instant."""
        catalog = self.catalog
        if old.id not in catalog.skips and not (new and "skip.toml" in catalog.broken):
            return []
        both = catalog.skips | ({new.id} if new else set())
        before, after = skip_list(catalog, both), skip_list(catalog, both - {old.id})
        return [before, replace(after, before=before.data) if new else after]

    def _mask_again(self) -> None:
        """The old plugin masked nothing."""
        clean, draft = self.dialog.clean, self.draft
        draft.lead = clean(draft.lead)
        for entries in (draft.entries, draft.folded):
            entries[:] = [Entry(name, Exchange(clean(q), clean(a), model)) for name, (q, a, model) in entries]

    def _versions(self, session_id: str, since: float = 0) -> Iterator[Document]:
        ours, theirs = session_key(session_id), old_plugin_key(session_id)
        history = self._history or History(self._git, [ours, theirs], since)
        yield from history.versions(ours)
        yield from (version for version in history.versions(theirs) if version.session_id == session_id)

    def _ever_saved(self, session_id: str) -> bool:
        if read_ledger(self.catalog.hub, session_key(session_id)) != Ledger():
            return True
        return bool(find_saved(self.catalog, session_id) or next(self._versions(session_id), None))


def find_saved(catalog: Catalog, session_id: str) -> SavedSession | None:
    if ours := catalog.with_key(session_key(session_id)):
        return ours
    theirs = catalog.with_key(old_plugin_key(session_id))
    return theirs if theirs and read_contents(catalog.hub, theirs).document.session_id == session_id else None


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]
