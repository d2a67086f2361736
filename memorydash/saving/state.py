"""All that the hub holds of one session, beside its log."""

from dataclasses import dataclass

from memorydash.curation.draft import Draft, Withheld
from memorydash.curation.evidence import REVISIONS_WEIGHED, Evidence, summary_was_edited, weigh
from memorydash.curation.merge import merge
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.pairing import LoggedExchange, numbered
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.deletions import Deletions
from memorydash.hub.document import Document
from memorydash.hub.history import Revision
from memorydash.hub.ledger import Ledger
from memorydash.hub.naming import key_of
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class SavedState:
    """Read under the hub's lock when a write will follow."""

    session: Session
    dialog: Dialog
    logged: list[LoggedExchange]
    withheld: dict[str, Withheld]
    catalog: Catalog
    saved: SavedSession | None
    copies: dict[SavedSession, bytes]  # more than one if an editor saved under the name that it had opened
    on_disk: Document
    revisions: list[Revision]  # newest first; empty where the file is just as we left it
    evidence: Evidence  # of a deleted session, its last version: that is what a person would bring back
    ledger: Ledger
    deletions: Deletions
    deleted: bool
    is_late: bool  # as in an import

    @property
    def data(self) -> bytes | None:
        return self.copies[self.saved] if self.saved else None

    @property
    def is_ours(self) -> bool:
        """Whether memorydash named the file, rather than mh."""
        return self.saved is not None and key_of(self.saved.file) == self.session.key

    @property
    def placed_automatically(self) -> bool:
        return not self.saved or self.saved.checkpoint.created == self.ledger.placed_in

    @property
    def has_uncommitted_edit(self) -> bool:
        if not self.revisions or self.revisions[0].subject is not None:
            return False
        return self.evidence.document in (self.on_disk, self.on_disk.changed_by(self.dialog.hide))

    def has_edited_summary(self) -> bool:
        summary = self.evidence.document
        if summary.summarised is None:
            return False
        lead = self.evidence.old_buffer.written.lead if self.evidence.old_buffer else self.on_disk.lead
        return summary_was_edited(self.revisions, lead, self.dialog.hide)

    def merged(self) -> Draft:
        lacks_dialog = self.evidence.document.summarised is not None and not self.ledger.behind_summary.seen
        past = range(min(len(self.revisions), REVISIONS_WEIGHED) if lacks_dialog else 0)
        weighed = (weigh(self.revisions[number:]) for number in past)
        earlier = [Evidence(one.document.changed_by(self.dialog.clean), one.progress) for one in weighed]
        cut = numbered(self.logged, self.deletions.cut)
        return merge(self.logged, self.evidence, self.ledger, self.withheld, earlier, cut)
