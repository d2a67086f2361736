"""One session as its hub holds it, tied to its log."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from memorydash.curation.merge import reconcile
from memorydash.dialog.pairing import Dialog
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_bytes, read_contents
from memorydash.hub.document import Document, Exchange, parse
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.hub.ledger import Ledger, read_ledger
from memorydash.hub.naming import old_plugin_key, session_key
from memorydash.saving.withholding import Withholding
from memorydash.workspaces.workspace import Place

MODEL_LABEL = " — `"


class Stored:
    """Read under the hub's lock when a write will follow."""

    def __init__(
        self, place: Place, dialog: Dialog, catalog: Catalog, git: Git, history: History | None = None
    ) -> None:
        self.dialog, self.catalog, self.git, self._history = dialog, catalog, git, history
        self.id = place.caller.session_id
        self.key = session_key(self.id)
        self.ledger = read_ledger(catalog.hub, self.key)
        self.saved = find_saved(catalog, self.id)
        self.is_ours = self.saved is not None and self.saved.file.endswith(f"_{self.key}.md")
        self.withheld = Withholding(place, dialog, self._ever_saved)

        # An editor that had the file open across a rename saves it under the old name. That is the edit.
        names = self.saved.checkpoint.files_with_key(self.key) if self.saved and self.is_ours else []
        copies = [self.saved._replace(file=name) for name in names or [self.saved.file]] if self.saved else []
        self.copies = {copy: read_bytes(catalog.hub, copy) for copy in copies}
        self.data = self.copies[self.saved] if self.saved else None
        newest = max(copies, key=lambda copy: os.path.getmtime(copy.path), default=None)

        if newest:
            last_known = self._parse(newest)
        else:
            # What a person brings back is the last version, with its edits and deletions.
            last_known = next(self._versions(self.id, dialog.log.header.created), Document())
        self.document = last_known if newest else Document()
        self.deleted = not newest and (bool(self.ledger.path) or last_known != Document())
        self.draft = reconcile(
            dialog.said,
            last_known,
            self.ledger,
            reverted=not newest or (len(copies) == 1 and digest(self.data) in self.ledger.replaced),
            earlier=lambda: self._versions(self.id),
            withheld=self.withheld,
        )

    @property
    def placed_automatically(self) -> bool:
        return not self.saved or self.saved.checkpoint.created == self.ledger.placed_in

    @property
    def is_current(self) -> bool:
        return self.draft.says_the_same_as(self.document)

    def _parse(self, saved: SavedSession) -> Document:
        text = decode(self.copies[saved])
        if MODEL_LABEL.encode() in self.copies[saved] and MODEL_LABEL not in text:
            raise Refusal(_("%s mixes UTF-8 with another encoding. Save it as UTF-8.") % saved.path, 409)
        return parse(text) if self.is_ours else self._masked(parse(text))

    def _masked(self, document: Document) -> Document:
        """The old plugin masked nothing. Its files are read as we would have written them."""
        clean = self.dialog.clean
        exchanges = (Exchange(clean(question), clean(answer), model) for question, answer, model in document.exchanges)
        return replace(document, lead=clean(document.lead), exchanges=tuple(exchanges))

    def _versions(self, session_id: str, since: float = 0) -> Iterator[Document]:
        ours, theirs = session_key(session_id), old_plugin_key(session_id)
        history = self._history or History(self.git, [ours, theirs], since)
        yield from history.versions(ours)
        yield from (self._masked(version) for version in history.versions(theirs) if version.session_id == session_id)

    def _ever_saved(self, session_id: str) -> bool:
        if read_ledger(self.catalog.hub, session_key(session_id)) != Ledger():
            return True
        return bool(find_saved(self.catalog, session_id) or next(self._versions(session_id), None))


def find_saved(catalog: Catalog, session_id: str) -> SavedSession | None:
    if ours := catalog.with_key(session_key(session_id)):
        return ours
    theirs = catalog.with_key(old_plugin_key(session_id))
    return theirs if theirs and read_contents(catalog.hub, theirs).document.session_id == session_id else None


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]
