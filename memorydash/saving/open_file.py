"""A saved session's file, opened under the hub's lock for a person to change."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.curation.evidence import weigh
from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_bytes
from memorydash.hub.document import Document, parse, render
from memorydash.hub.history import History
from memorydash.hub.ledger import Ledger, digest, read_ledger, write_ledger
from memorydash.hub.naming import is_our_key, key_of, unescape_id
from memorydash.hub.structure import skip_list
from memorydash.hub.writer import Change, Writer
from memorydash.workspaces.session import Session, session_by_id
from memorydash.workspaces.workspace import Workspace


@dataclass(frozen=True)
class OpenFile:
    writer: Writer
    catalog: Catalog
    saved: SavedSession
    data: bytes

    @property
    def path(self) -> Path:
        return Path(self.saved.path)

    @property
    def key(self) -> str:
        return key_of(self.saved.file)

    @cached_property
    def document(self) -> Document:
        return parse(decode(self.data))

    def session(self) -> Session | None:
        """None if this machine does not know it."""
        with suppress(Refusal, OSError):
            return session_by_id(unescape_id(name)) if (name := self.document.session_id) else None
        return None

    def rewritten_as(self, document: Document) -> bytes:
        try:
            self.data.decode()
        except UnicodeError:  # its encoding was only guessed, and a wrong guess would now be made permanent
            raise Refusal(_("%s is not in UTF-8. Save it as UTF-8, then try again.") % self.path, 409) from None
        if document.source:
            return render(document).encode()
        # Markdown that someone put into the hub by hand gets no preamble.
        exchanges = (exchange.render(number) for number, exchange in enumerate(document.exchanges, 1))
        return ("\n\n".join(filter(None, [document.lead, *exchanges])) + "\n").encode()

    def commit(self, verb: str, changes: list[Change]) -> None:
        self.writer.commit(f"{verb} {self.saved.file} ({self.saved.checkpoint.name})", changes)

    def commit_outside_edits(self) -> None:
        """So that git keeps an editor's changes, in a commit of their own, before ours replaces them."""
        self.writer.commit(f"curate: edit {self.saved.file}", [], also=[self.path])

    def require_only_copy(self) -> None:
        """An editor may have saved it under its earlier name. A change to one copy would undo the other's."""
        if is_our_key(self.key) and len(self.saved.checkpoint.files_with_key(self.key)) > 1:
            message = _("This session has two files. Save the session, which merges them, or delete one.")
            raise Refusal(message, 409)

    def require_whole(self) -> None:
        """A save restores what a damaged file lacks. After a change on top of it, that text would count as deleted."""
        self.require_only_copy()
        self.commit_outside_edits()
        if not is_our_key(self.key) or digest(self.data) == self.ledger().digest:
            return
        since = 0.0
        with suppress(ValueError):
            since = datetime.fromisoformat(self.saved.date).timestamp()
        revisions = History(self.writer.git).revisions([self.key], since)[self.key]
        if revisions and weigh(revisions).document is not revisions[0].document:
            raise Refusal(_("This file was cut short, or is an old copy. Save the session first, which mends it."), 409)

    def removal(self) -> list[Change]:
        skips = self.catalog.skips
        unskip = [skip_list(self.catalog, skips - {self.saved.id})] if self.saved.id in skips else []
        return [Change(self.path, None, self.data), *unskip]

    def ledger(self) -> Ledger:
        return read_ledger(self.catalog.hub, self.key) if is_our_key(self.key) else Ledger()

    def update_ledger(self, ledger: Ledger) -> None:
        if ledger != self.ledger():
            write_ledger(self.catalog.hub, self.key, ledger)


@contextmanager
def open_file(workspace: Workspace, saved_id: str) -> Iterator[OpenFile]:
    require_editable(workspace)
    with workspace.writing() as writer:
        catalog = workspace.catalog()
        saved = catalog.session(saved_id)
        yield OpenFile(writer, catalog, saved, read_bytes(catalog.hub, saved))


def require_editable(workspace: Workspace) -> None:
    if workspace.settings.map_read_only:
        message = _("Saved sessions are read-only in %s. Turn off “map is read-only” in Settings.")
        raise Refusal(message % workspace.record.name, 409)
