"""Marks the removals that a session's file does not show, and that a fresh clone would therefore undo."""

from memorydash.curation.draft import Draft
from memorydash.curation.removed import cut_exchanges
from memorydash.dialog.marks import Mark
from memorydash.hub.deletions import change_deletions
from memorydash.hub.writer import Change
from memorydash.saving.state import SavedState


def marks_of_removals(state: SavedState, draft: Draft, reached: Mark) -> list[Change]:
    """`reached` is how far into the log the file says that it has got."""
    if state.session.workspace.needs_consent:
        return []
    marked, shows_its_gaps = set(state.deletions.left_out), _shows_its_gaps(draft)

    def needs_mark(number: int, name: str) -> bool:
        if number <= reached.exchanges:
            return not shows_its_gaps
        # A session that was paused throughout leaves no trace, and a fork's relatives have marks of their own.
        return name not in draft.withheld or (draft.withheld[name].reason == "paused" and bool(state.saved))

    names = list(enumerate((one.id for one in draft.logged), 1))
    left_out = [n for n, name in names if name in draft.left_out and (n in marked or needs_mark(n, name))]
    behind_summary = cut_exchanges(draft) if draft.summarised is not None else set()
    cut = [number for number, name in names[: draft.summarised] if name in behind_summary]
    return change_deletions(state.catalog.hub, state.session.key, left_out=left_out, cut=cut)


def _shows_its_gaps(draft: Draft) -> bool:
    """A summary hides which exchanges are missing, and a rewritten question could be its missing neighbour's."""
    questions = {one.id: one.question.text for one in draft.logged}
    return draft.summarised is None and all(
        kept.question == questions.get(name) for name, kept in draft.entries if name
    )
