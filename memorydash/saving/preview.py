"""A session as it would be saved now, for the tab, the status tool and the export."""

from dataclasses import dataclass
from typing import Literal

from memorydash.curation.draft import Draft, Withheld
from memorydash.dialog.pairing import Dialog, pi_transcript
from memorydash.hub.document import Exchange
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, outcome_of, why_not_automatic
from memorydash.saving.reading import Stored
from memorydash.saving.save import dialog_of
from memorydash.saving.withholding import Withholding
from memorydash.workspaces.workspace import Place


@dataclass(frozen=True)
class Row:
    id: str
    number: int
    exchange: Exchange
    status: Literal["kept", "edited", "summarised", "left-out"]
    reason: str = ""  # for one that was withheld: paused, inherited or elsewhere


@dataclass(frozen=True)
class Live:
    dialog: Dialog
    draft: Draft
    withheld: Withheld
    outcome: Outcome  # of the file as it stands
    state: SaveState

    def rows(self) -> list[Row]:
        kept = {entry.id: entry.exchange for entry in self.draft.entries}
        folded = {entry.id: entry.exchange for entry in self.draft.folded}
        rows = []
        for number, said in enumerate(self.dialog.said, 1):
            if said.id in kept:
                same = said.id in folded or kept[said.id][:2] == said.exchange()[:2]
                rows.append(Row(said.id, number, kept[said.id], "kept" if same else "edited"))
            elif said.id in folded and said.id not in self.draft.left_out:
                rows.append(Row(said.id, number, folded[said.id], "summarised"))
            else:
                aside = self.draft.set_aside.get(said.id)
                rows.append(
                    Row(
                        said.id,
                        number,
                        Exchange(*aside) if aside else said.exchange(),
                        "left-out",
                        self.withheld(said, 0),
                    )
                )
        return rows


def look_at(place: Place) -> Live:
    dialog = dialog_of(place)
    blocked = SaveState.SUBAGENT if dialog.log.header.subagent else why_not_automatic(place)
    if not place.hub:
        draft, withheld = Draft(dialog.said), Withholding(place, dialog, lambda _id: False)
        draft.extend(withheld)
        return Live(dialog, draft, withheld, Outcome(SaveState.NO_HUB), blocked or SaveState.NO_HUB)

    stored = Stored(place, dialog, place.catalog(), place.git())
    outcome = outcome_of(stored, stored.saved)
    stored.draft.extend(stored.withheld)
    if stored.deleted:
        state = SaveState.DELETED
    elif stored.is_current and blocked is not SaveState.PAUSED:
        state = outcome.state
    else:
        state = blocked or SaveState.PENDING
    return Live(dialog, stored.draft, stored.withheld, outcome, state)


def transcript(place: Place) -> str:
    """The dialog as a save would write it: masked, with its edits, and without what was left out."""
    live = look_at(place)
    live.draft.restore_dialog()
    times: dict[str | None, float] = {said.id: said.last.time for said in live.dialog.said}
    ended = max(times.values(), default=live.dialog.log.header.created)
    return pi_transcript(live.dialog, [(entry.exchange, times.get(entry.id, ended)) for entry in live.draft.entries])
