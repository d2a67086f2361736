"""A session as it would be saved now, for the tab, the status tool and the export."""

from dataclasses import dataclass
from typing import Literal

from memorydash.curation.draft import Draft
from memorydash.curation.titles import shown_title
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.marks import Mark
from memorydash.dialog.pairing import pair
from memorydash.dialog.transcript import as_transcript
from memorydash.dialog.work import split_work
from memorydash.hub.document import Exchange
from memorydash.hub.history import History
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, outcome_of, why_not_automatic
from memorydash.saving.reading import Reader, dialog_of
from memorydash.saving.withholding import withheld_in
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class Row:
    id: str
    number: int
    exchange: Exchange
    status: Literal["kept", "edited", "cut-short", "summarised", "left-out"]
    reason: str = ""  # why it was withheld, if it was


@dataclass(frozen=True)
class SavePreview:
    dialog: Dialog
    draft: Draft
    outcome: Outcome  # of the file as it stands
    state: SaveState

    @property
    def title(self) -> str:
        return "" if self.state is SaveState.DELETED else shown_title(self.dialog, self.draft)

    def rows(self) -> list[Row]:
        draft = self.draft
        kept, summarised = dict(draft.entries), dict(draft.behind_summary.entries)
        rows = []
        for number, logged in enumerate(draft.logged, 1):
            name = logged.id
            if name in kept and draft.lacks_its_end(name):
                rows.append(Row(name, number, kept[name], "cut-short"))
            elif name in kept:
                same = name in summarised or _spoken(kept[name]) == _spoken(logged.exchange())
                rows.append(Row(name, number, kept[name], "kept" if same else "edited"))
            elif name in summarised and name not in draft.left_out:
                rows.append(Row(name, number, summarised[name], "summarised"))
            else:
                reason = draft.withheld[name].reason if name in draft.withheld else ""
                rows.append(Row(name, number, draft.set_aside.get(name) or logged.exchange(), "left-out", reason))
        return rows


def preview_save(session: Session) -> SavePreview:
    workspace, dialog = session.workspace, dialog_of(session)
    obstacle = SaveState.SUBAGENT if dialog.log.header.subagent else why_not_automatic(workspace)
    if not workspace.hub:
        logged = pair(dialog, Mark())
        draft = Draft(logged, withheld_in(session, dialog.log, logged))
        draft.add_new()
        return SavePreview(dialog, draft, Outcome(SaveState.NO_HUB), obstacle or SaveState.NO_HUB)

    saved = Reader(History(workspace.git())).read(session, dialog)
    draft = saved.merged()
    outcome = outcome_of(dialog, draft, saved.saved)
    draft.add_new()
    if saved.deleted:
        state = SaveState.DELETED
    elif draft.says_the_same_as(saved.on_disk) and (saved.saved or obstacle is not SaveState.PAUSED):
        state = outcome.state
    else:
        state = obstacle or SaveState.PENDING
    return SavePreview(dialog, draft, outcome, state)


def transcript(session: Session) -> str:
    """The dialog as a save would write it: masked, with its edits, and without what was left out."""
    preview = preview_save(session)
    preview.draft.restore_dialog()
    header = preview.dialog.log.header
    times: dict[str | None, float] = {logged.id: logged.last.time for logged in preview.draft.logged}
    ended = max(times.values(), default=header.created)
    return as_transcript(header, [(entry.exchange, times.get(entry.id, ended)) for entry in preview.draft.entries])


def _spoken(exchange: Exchange) -> tuple[str, str]:
    return exchange.question, split_work(exchange.answer)[0]
