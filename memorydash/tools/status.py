from memorydash.models import SaveState
from memorydash.saving.status import save_status
from memorydash.tools.tool import MOST_NAMED, Answer, Tool, some_of
from memorydash.workspaces.checkpoints import list_checkpoints
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor


class Status(Tool, frozen=True):
    """Show the current checkpoint, what loads with it, and whether this session is saved."""

    tool_name = "mh_status"

    def answer(self, session: Session) -> Answer:
        if session.workspace.paused:
            return Answer("Memory is paused for this workspace, so nothing is given or saved.")
        catalog, _checkpoints = list_checkpoints(session.workspace, Actor.MODEL)
        loaded = sum(len(checkpoint.files) for checkpoint in catalog.loaded)
        lines = [
            f"Hub: {catalog.hub}" + (" (shared with other projects)" if session.workspace.needs_consent else ""),
            f"Current checkpoint: {catalog.current.name}" if catalog.current else catalog.why_no(None),
            f"Loads: {some_of([checkpoint.name for checkpoint in catalog.loaded]) or 'nothing'} ({loaded:,} sessions)",
            f"In all: {len(catalog.checkpoints):,} checkpoints, {catalog.total:,} sessions, "
            f"{catalog.skipped.total():,} skipped",
            f"This session: {_save_state(session)}",
        ]
        return Answer("\n".join([*lines, *catalog.notices[:MOST_NAMED]]))


def _save_state(session: Session) -> str:
    status = save_status(session)
    state = str(status.outcome) if status.outcome and status.outcome.saved else f"{status.state.label}."
    if status.state is not SaveState.PENDING:
        return state
    if status.failure:
        return f"{state} The last save failed: {status.failure}"
    return f"{state} The rest follows when the turn ends."
