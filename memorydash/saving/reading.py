"""The first step of a save: read all that the hub holds of one session."""

import hashlib
import os
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from memorydash.curation.draft import Draft, Withheld
from memorydash.curation.merge import merge, needs_history
from memorydash.dialog.pairing import Dialog, read_dialog
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_bytes, read_contents
from memorydash.hub.document import Document, Exchange, parse
from memorydash.hub.history import History
from memorydash.hub.ledger import Ledger, read_ledger
from memorydash.hub.naming import old_plugin_key, session_key
from memorydash.saving.withholding import ancestors_of, withheld_in
from memorydash.workspaces.session import Session

MODEL_LABEL = " — `"


@dataclass(frozen=True)
class SavedState:
    """Read under the hub's lock when a write will follow."""

    session: Session
    dialog: Dialog
    catalog: Catalog
    ledger: Ledger
    saved: SavedSession | None
    copies: dict[SavedSession, bytes]  # more than one if an editor saved under the name that it had opened
    document: Document  # of a deleted session, its last version: that is what a person would bring back
    earlier: tuple[Document, ...]
    withheld: dict[str, Withheld]

    @property
    def data(self) -> bytes | None:
        return self.copies[self.saved] if self.saved else None

    @property
    def is_ours(self) -> bool:
        """Rather than the old plugin's."""
        return self.saved is not None and self.saved.file.endswith(f"_{self.session.key}.md")

    @property
    def deleted(self) -> bool:
        return not self.saved and (bool(self.ledger.path) or self.document != Document())

    @property
    def placed_automatically(self) -> bool:
        return not self.saved or self.saved.checkpoint.created == self.ledger.placed_in

    def holds(self, draft: Draft) -> bool:
        return draft.says_the_same_as(self.document if self.saved else Document())

    def merged(self) -> Draft:
        reverted = not self.saved or (len(self.copies) == 1 and digest(self.data) in self.ledger.replaced)
        logged = self.dialog.exchanges
        return merge(logged, self.document, self.ledger, self.withheld, earlier=self.earlier, reverted=reverted)


def dialog_of(session: Session) -> Dialog:
    return read_dialog(session.read_log(), mask_secrets=session.workspace.settings.mask_secrets)


def read_saved(session: Session, dialog: Dialog, history: History, saved_along: Container[str] = ()) -> SavedState:
    """`saved_along` has the ids of the sessions that go into the same commit."""
    catalog = session.workspace.catalog()
    ledger, saved = read_ledger(catalog.hub, session.key), find_saved(catalog, session.id, session.key)
    names = saved.checkpoint.files_with_key(session.key) or [saved.file] if saved else []
    copies = {copy: read_bytes(catalog.hub, copy) for name in names if saved and (copy := saved._replace(file=name))}
    versions = _versions(history, session.id, session.key, dialog)
    if copies:
        newest = max(copies, key=lambda copy: os.path.getmtime(copy.path))
        document = _parse(newest, copies[newest])
        document = document if newest.file.endswith(f"_{session.key}.md") else _masked(document, dialog)
    else:
        document = next(versions, Document())

    def was_saved(other: str) -> bool:
        key = session_key(other, session.home.harness.name)
        if other in saved_along or read_ledger(catalog.hub, key) != Ledger() or find_saved(catalog, other, key):
            return True
        return any(_versions(history, other, key, dialog))

    inherited = next((count for other, count in ancestors_of(session, dialog.log) if was_saved(other)), 0)
    earlier = tuple(versions) if needs_history(document, ledger) else ()
    withheld = withheld_in(session, dialog, inherited)
    return SavedState(session, dialog, catalog, ledger, saved, copies, document, earlier, withheld)


def find_saved(catalog: Catalog, session_id: str, key: str) -> SavedSession | None:
    if ours := catalog.with_key(key):
        return ours
    theirs = catalog.with_key(old_plugin_key(session_id))
    return theirs if theirs and read_contents(catalog.hub, theirs).document.session_id == session_id else None


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]


def _parse(saved: SavedSession, data: bytes) -> Document:
    text = decode(data)
    if MODEL_LABEL.encode() in data and MODEL_LABEL not in text:
        raise Refusal(_("%s mixes UTF-8 with another encoding. Save it as UTF-8.") % saved.path, 409)
    return parse(text)


def _masked(document: Document, dialog: Dialog) -> Document:
    """The old plugin masked nothing. Its files are read as we would have written them."""
    exchanges = (Exchange(dialog.clean(q), dialog.clean(a), model) for q, a, model in document.exchanges)
    return replace(document, lead=dialog.clean(document.lead), exchanges=tuple(exchanges))


def _versions(history: History, session_id: str, key: str, dialog: Dialog) -> Iterator[Document]:
    """Newest first."""
    theirs = old_plugin_key(session_id)
    ours_and_theirs = history.versions([key, theirs], dialog.log.began)
    yield from ours_and_theirs[key]
    yield from (_masked(version, dialog) for version in ours_and_theirs[theirs] if version.session_id == session_id)
