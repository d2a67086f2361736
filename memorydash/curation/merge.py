"""Ties a saved file to its log, so that a person's changes win.

A save only adds what was never written to the file, and the ledger knows what was. The file's preamble also
says how far into the log it had got, so a lost ledger, or a crash between the two writes, costs nothing.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from memorydash.curation.alignment import align
from memorydash.curation.draft import Draft, Withheld
from memorydash.curation.evidence import Evidence, OldBuffer
from memorydash.dialog.marks import Progress, read_progress
from memorydash.dialog.pairing import LoggedExchange, seen_up_to
from memorydash.hub.document import Document
from memorydash.hub.ledger import BehindSummary, Entry, Ledger


def merge(
    logged: Sequence[LoggedExchange],
    evidence: Evidence,
    ledger: Ledger,
    withheld: Mapping[str, Withheld],
    earlier: Sequence[Evidence] = (),
    cut: Container[str] = (),
) -> Draft:
    """The file as it stands, with each exchange tied to the log's. `earlier` has its past versions, newest
    first, and `cut` the exchanges that had lost words. Both are only for a summary whose dialog the ledger lacks."""
    document, progress = evidence.document, evidence.progress or Progress()
    draft = Draft(logged, withheld, progress.only_talk, [], document.lead, document.summarised)
    draft.left_out, draft.put_back_early = set(ledger.left_out), set(ledger.put_back_early)
    draft.rewound = set(ledger.rewound)
    draft.set_aside, draft.stops_at, draft.proposal = dict(ledger.set_aside), dict(ledger.stops_at), ledger.proposal
    draft.title, draft.titled = document.given_title, ledger.titled

    draft.seen = dict(ledger.seen)
    if ledger.behind_summary.seen and document.summarised is None:  # a person has undone the summary's save
        draft.seen = {name: count for name, count in ledger.seen.items() if name in draft.left_out}
        draft.seen |= seen_up_to(logged, progress.reached)
    elif not ledger.seen or progress.reached > (read_progress(ledger.source) or Progress()).reached:
        for name, count in seen_up_to(logged, progress.reached).items():
            draft.seen[name] = max(count, ledger.seen.get(name, 0))

    if document.summarised is not None and ledger.behind_summary.seen:
        draft.behind_summary = ledger.behind_summary
    elif document.summarised is not None:
        draft.behind_summary = _behind_summary_from_history(draft, document, earlier, cut)
        draft.seen = draft.behind_summary.seen | draft.seen

    _tie_entries(draft, evidence)
    if evidence.old_buffer:
        _take_edits(draft, evidence.old_buffer)
    return draft


def _tie_entries(draft: Draft, evidence: Evidence) -> None:
    behind = draft.behind_summary
    starts = {entry.id: behind.seen.get(entry.id, 0) for entry in behind.entries if entry.id}
    ends = draft.seen | draft.stops_at
    written = {
        one.id: one.exchange(starts.get(one.id, 0), ends[one.id])
        for one in draft.logged
        if one.id in draft.seen and ends[one.id] > starts.get(one.id, -1)
    }
    # One change at a time, or an exchange that was rewritten could be taken for its deleted neighbour.
    document, gone = evidence.document, draft.left_out
    for version in (*(step for step in evidence.steps if _has_all_of(step, document)), document):
        ids = align(version.exchanges, written, gone)
        draft.entries = [Entry(*pair) for pair in zip(ids, version.exchanges, strict=True)]
        written |= {name: exchange for name, exchange in draft.entries if name}
        gone = (draft.left_out | written.keys()).difference(ids)
    draft.left_out = gone


def _has_all_of(step: Document, document: Document) -> bool:
    """A version from before some exchanges were added would make them look deleted."""
    progress, needed = (read_progress(one.source) or Progress() for one in (step, document))
    return step.summarised == document.summarised and progress >= needed


def _take_edits(draft: Draft, buffer: OldBuffer) -> None:
    """Apply what a person changed in an old buffer, and keep all that has happened since it was opened."""
    written = merge(draft.logged, Evidence.of(buffer.written), Ledger(), {})
    opened = merge(draft.logged, Evidence.of(buffer.opened), Ledger(), {}) if buffer.opened else _unedited(written)
    before, after = dict(opened.entries), dict(written.entries)
    if written.lead != opened.lead:
        draft.lead = written.lead
    draft.entries += [entry for entry in written.entries if entry.id is None and entry not in opened.entries]
    for name in before.keys() - after.keys():
        if name:
            draft.leave_out(name)

    edits = {name: exchange for name, exchange in after.items() if name and exchange != before.get(name, exchange)}
    if written.summarised is None:
        behind = [Entry(name, edits.pop(name or "", exchange)) for name, exchange in draft.behind_summary.entries]
        draft.behind_summary = draft.behind_summary.updated(entries=behind)
    draft.entries = [Entry(name, edits.get(name or "", exchange)) for name, exchange in draft.entries]
    edited = edits.keys() & dict(draft.entries)
    for logged in draft.logged:
        name = logged.id
        if name in edited and written.seen[name] != draft.seen[name] and not draft.lacks_its_end(name):
            draft.continue_answer(logged, written.seen[name])


def _unedited(draft: Draft) -> Draft:
    entries = [Entry(one.id, one.exchange(0, draft.seen[one.id])) for one in draft.logged if one.id in draft.seen]
    return Draft(draft.logged, entries=entries if draft.summarised is None else [], lead=draft.lead)


def _behind_summary_from_history(
    draft: Draft, summary: Document, earlier: Sequence[Evidence], cut: Container[str]
) -> BehindSummary:
    covered = _summarised(draft, summary)
    count = summary.summarised or 0
    older = [one for one in earlier if one.document.summarised is None or one.document.summarised < count]
    evidence, ledger = older[0] if older else Evidence.of(Document()), Ledger(left_out=sorted(draft.left_out))
    before = merge(covered, evidence, ledger, draft.withheld, older[1:])
    before.add_new()
    before.restore_dialog()
    # Where no version has the person's edit, the log's text would undo it.
    uncut = {one.id: one.exchange()[:2] for one in covered if one.id in cut}
    entries = [entry for entry in before.entries if not entry.id or entry.exchange[:2] != uncut.get(entry.id)]
    return BehindSummary(entries=entries, seen=before.seen, lead=before.lead)


def _summarised(draft: Draft, summary: Document) -> list[LoggedExchange]:
    """The turn that wrote the summary went on after it, and counts only up to that point."""
    if not (covered := list(draft.logged[: summary.summarised])):
        return []
    last = covered.pop()
    end = draft.seen.get(last.id, len(last.answers))
    if summary.exchanges and (rest := summary.exchanges[0]).question == last.question.text:
        starts = (start for start in reversed(range(end)) if last.exchange(start, end).answer == rest.answer)
        if not (end := next(starts, 0)):
            return covered  # the file has all of it, or a person's version
    return [*covered, replace(last, answers=last.answers[:end])]
