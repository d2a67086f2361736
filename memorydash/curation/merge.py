"""Ties a saved file to its log, so that a person's changes win.

A save only adds what was never written to the file, and the ledger knows what was. The file's preamble also
says how far into the log it had got, so a lost ledger, or a crash between the two writes, costs nothing.
"""

from collections.abc import Mapping, Sequence

from memorydash.curation.alignment import align, infer_seen
from memorydash.curation.draft import Draft, Withheld
from memorydash.curation.marks import read_mark, seen_up_to
from memorydash.dialog.pairing import LoggedExchange
from memorydash.hub.document import Document
from memorydash.hub.ledger import BehindSummary, Entry, Ledger


def needs_history(document: Document, ledger: Ledger) -> bool:
    """Whether `merge` needs the file's earlier versions, which are slow to get."""
    unmarked = not read_mark(document.source) and not ledger.seen and document != Document()
    return unmarked or (document.summarised is not None and not ledger.behind_summary.seen)


def merge(
    logged: Sequence[LoggedExchange],
    document: Document,
    ledger: Ledger,
    withheld: Mapping[str, Withheld],
    *,
    earlier: Sequence[Document] = (),
    reverted: bool = False,
) -> Draft:
    """The file as it stands, with each exchange tied to the log's. `earlier` is newest first."""
    seen = _seen(logged, document, ledger, earlier, reverted)
    draft = Draft(logged, withheld, [], document.lead, document.summarised, seen)
    draft.left_out, draft.set_aside = set(ledger.left_out), dict(ledger.set_aside)
    if document.summarised is not None:
        known = ledger.behind_summary
        draft.behind_summary = known if known.seen else _behind_summary_from_history(draft, document, earlier)
        draft.seen.update({} if known.seen else draft.behind_summary.seen)

    behind = draft.behind_summary
    starts = {entry.id: behind.seen.get(entry.id, 0) for entry in behind.entries if entry.id}
    written = {
        one.id: one.exchange(starts.get(one.id, 0), seen[one.id])
        for one in logged
        if one.id in seen and seen[one.id] > starts.get(one.id, -1)
    }
    ids = align(document.exchanges, written, draft.left_out)
    draft.entries = [Entry(*pair) for pair in zip(ids, document.exchanges, strict=True)]
    draft.left_out = (draft.left_out | written.keys()).difference(ids)
    return draft


def _seen(
    logged: Sequence[LoggedExchange], document: Document, ledger: Ledger, earlier: Sequence[Document], reverted: bool
) -> dict[str, int]:
    mark, recorded = read_mark(document.source), read_mark(ledger.source)
    if not mark:
        return dict(ledger.seen) if ledger.seen else infer_seen(logged, [document, *earlier])
    if not recorded or mark > recorded:
        return ledger.seen | seen_up_to(logged, mark)
    summary_undone = ledger.behind_summary.seen and document.summarised is None
    if mark < recorded and (summary_undone or not reverted):
        # Such as when an editor wrote back a copy from before our last save. What it never held was not deleted.
        return {name: ledger.seen[name] for name in ledger.left_out if name in ledger.seen} | seen_up_to(logged, mark)
    return dict(ledger.seen)


def _behind_summary_from_history(draft: Draft, summary: Document, earlier: Sequence[Document]) -> BehindSummary:
    covered = list(draft.logged[: summary.summarised])
    if covered and summary.exchanges and summary.exchanges[0].question == covered[-1].question.text:
        covered.pop()  # it went on after the summary, and the file has it
    older = [v for v in earlier if v.summarised is None or v.summarised < (summary.summarised or 0)]
    ledger = Ledger(left_out=sorted(draft.left_out))
    before = merge(covered, older[0] if older else Document(), ledger, draft.withheld, earlier=older[1:])
    before.add_new()
    before.restore_dialog()
    return BehindSummary(entries=before.entries, seen=before.seen, lead=before.lead)
