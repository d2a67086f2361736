"""Ties a saved file to its log, so that curation wins.

The file is the truth for all that it has once held: a save only adds what was never written to it.
The ledger knows which exchanges those are. The file's preamble also says how far into the log it had
got, so a lost ledger or a crash between the two writes costs nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from memorydash.curation.alignment import align, infer_seen, seen_up_to
from memorydash.curation.draft import MARK, Draft, Entry, Withheld
from memorydash.dialog.pairing import Said
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import Ledger


def reconcile(
    said: Sequence[Said],
    document: Document,
    ledger: Ledger,
    *,
    reverted: bool,
    earlier: Callable[[], Iterator[Document]],
    withheld: Withheld,
) -> Draft:
    """The file as it stands, tied to the log. `earlier` gives its past versions, for where the ledger is silent."""
    seen = _seen(said, document, ledger, reverted, earlier)
    draft = Draft(said, [], document.lead, document.summarised, seen, set(ledger.left_out))
    draft.set_aside = dict(ledger.set_aside)
    if document.summarised is not None and ledger.folded_at:
        draft.folded = [Entry(name or None, Exchange(*exchange)) for name, *exchange in ledger.folded]
        draft.folded_at, draft.folded_lead = ledger.folded_at, ledger.folded_lead
    elif document.summarised is not None:
        _recover_folded(draft, document, earlier, withheld)

    starts = {entry.id: draft.folded_at.get(entry.id, 0) for entry in draft.folded if entry.id}
    written = {
        one.id: one.exchange(starts.get(one.id, 0), seen[one.id])
        for one in said
        if one.id in seen and seen[one.id] > starts.get(one.id, -1)
    }
    ids = align(document.exchanges, written, draft.left_out)
    draft.entries = [Entry(*pair) for pair in zip(ids, document.exchanges, strict=True)]
    draft.left_out = (draft.left_out | written.keys()).difference(ids)
    return draft


def _seen(
    said: Sequence[Said],
    document: Document,
    ledger: Ledger,
    reverted: bool,
    earlier: Callable[[], Iterator[Document]],
) -> dict[str, int]:
    mark, recorded = _mark(document.source), _mark(ledger.source)
    if not mark:
        if ledger.seen or document == Document():
            return dict(ledger.seen)
        return infer_seen(said, [document, *earlier()])
    if not recorded or mark > recorded:
        return ledger.seen | seen_up_to(said, mark)
    summary_undone = ledger.folded_at and document.summarised is None
    if mark < recorded and (summary_undone or not reverted):
        # Such as when an editor wrote back a copy from before our last save. What it never held was not deleted.
        return {name: ledger.seen[name] for name in ledger.left_out if name in ledger.seen} | seen_up_to(said, mark)
    return dict(ledger.seen)


def _recover_folded(
    draft: Draft, summary: Document, earlier: Callable[[], Iterator[Document]], withheld: Withheld
) -> None:
    """Without the ledger, the dialog behind a summary is what git has from before it."""
    covered = list(draft.said[: summary.summarised])
    if covered and summary.exchanges and summary.exchanges[0].question == covered[-1].question.text:
        covered.pop()  # it went on after the summary, and the file has it
    older = [v for v in earlier() if v.summarised is None or v.summarised < (summary.summarised or 0)]
    before = reconcile(
        covered,
        older[0] if older else Document(),
        Ledger(left_out=sorted(draft.left_out)),
        reverted=False,
        earlier=lambda: iter(older[1:]),
        withheld=withheld,
    )
    before.extend(withheld)
    before.restore_dialog()
    draft.folded, draft.folded_at, draft.folded_lead = before.entries, before.seen, before.lead
    draft.seen.update(before.seen)


def _mark(source: str) -> tuple[int, int] | None:
    found = re.fullmatch(MARK.format(r"(\d+)", r"(\d+)"), source)
    return (int(found[1]), int(found[2])) if found else None
