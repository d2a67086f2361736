from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from memorydash.arguments import Name
from memorydash.giving.outgoing import safe_title
from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.hub.glance import glance_at
from memorydash.tools.tool import Answer, Tool, some_of
from memorydash.workspaces.checkpoints import CheckpointFacts, create_checkpoint, facts_of, list_checkpoints
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor, Workspace

MOST_LISTED, MOST_SESSIONS = 60, 50


class ListCheckpoints(Tool, frozen=True):
    """List the checkpoints of the project's memory, with their session counts and links, or one's sessions."""

    tool_name = "mh_list"

    checkpoint: Annotated[
        Name | None, Meta(description="List this checkpoint's sessions with their titles, newest first.")
    ] = None

    def answer(self, session: Session) -> Answer:
        catalog, checkpoints = list_checkpoints(session.workspace, Actor.MODEL)
        if self.checkpoint is not None:
            return Answer("\n".join(_session_lines(session.workspace, catalog.named(self.checkpoint))))
        shown = checkpoints[:MOST_LISTED]
        if catalog.current and catalog.current not in shown:
            shown[-1] = catalog.current
        lines = [_line(facts_of(catalog, checkpoint)) for checkpoint in shown]
        if not lines:
            lines.append("No checkpoints yet. Call mh_checkpoint with a name.")
        if older := len(checkpoints) - len(shown):
            lines.append(f"{older:,} older checkpoints are not listed. mh_search covers them too.")
        return Answer("\n".join([*lines, *catalog.broken.values()]))


class CreateCheckpoint(Tool, frozen=True):
    """Create a checkpoint and make it current, when the user starts a new stage of work. With no arguments, the
    next stage of the hub's template. mh_save with its name takes this session along."""

    tool_name = "mh_checkpoint"

    name: Annotated[Name | None, Meta(description="The new checkpoint's name.")] = None
    under: Annotated[Name | None, Meta(description="Make it a sub-checkpoint of this checkpoint.")] = None
    at: Annotated[Name | None, Meta(description="Make it another take at this stage, such as design-2.")] = None

    def answer(self, session: Session) -> Answer:
        name = create_checkpoint(session.workspace, Actor.MODEL, self.name, self.under, self.at)
        return Answer(f'Created {name} and made it current. To take this session there: mh_save, checkpoint "{name}".')


def _session_lines(workspace: Workspace, checkpoint: Checkpoint) -> Iterator[str]:
    catalog = workspace.catalog()
    for saved in (SavedSession(checkpoint, file) for file in checkpoint.files[: -MOST_SESSIONS - 1 : -1]):
        if saved.id in catalog.skips or "skip.toml" in catalog.broken:
            yield f"{saved.id} (skipped)"
            continue
        glance = glance_at(catalog.hub, saved)
        facts = ", ".join(filter(None, [saved.date or "undated", glance.branch and f"branch {glance.branch}"]))
        yield f"{saved.id} ({facts}) {safe_title(glance.opening, mask_secrets=workspace.settings.mask_secrets)}"
    if (older := len(checkpoint.files) - MOST_SESSIONS) > 0:
        yield f"{older:,} older sessions are not listed. mh_search finds them, also by `since` and `until`."
    if not checkpoint.files:
        yield f"No session is saved in {checkpoint.name} yet."


def _line(facts: CheckpointFacts) -> str:
    parts = [
        f"{len(facts.checkpoint.files):,} sessions",
        f"{facts.skipped:,} skipped" if facts.skipped else "",
        facts.last_save and f"last {facts.last_save}",
        f"linked with {some_of(facts.links, 3)}" if facts.links else "",
    ]
    return f"{facts.checkpoint.name}{' (current)' if facts.current else ''}: {', '.join(filter(None, parts))}"
