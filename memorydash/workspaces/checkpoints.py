"""Lists, creates and switches a workspace's checkpoints, and skips its saved sessions."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub import structure
from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.workspaces.workspace import Actor, Workspace


@dataclass(frozen=True)
class CheckpointFacts:
    checkpoint: Checkpoint
    current: bool
    loaded: bool
    skipped: int
    links: list[str]

    @property
    def last_save(self) -> str:
        dates = (SavedSession(self.checkpoint, file).date for file in reversed(self.checkpoint.files))
        return next(filter(None, dates), "")

    @property
    def depth(self) -> int:
        return self.checkpoint.name.count(".")


def list_checkpoints(workspace: Workspace, actor: Actor) -> tuple[Catalog, list[Checkpoint]]:
    """Newest first, each followed by its sub-checkpoints."""
    workspace.require_may_read(actor)
    catalog = workspace.catalog()
    age = {checkpoint.name: -number for number, checkpoint in enumerate(catalog.checkpoints)}
    return catalog, sorted(catalog.checkpoints, key=lambda checkpoint: [age.get(n, 0) for n in checkpoint.lineage])


def facts_of(catalog: Catalog, c: Checkpoint) -> CheckpointFacts:
    return CheckpointFacts(c, c is catalog.current, c in catalog.loaded, catalog.skipped[c.name], catalog.partners(c))


def create_checkpoint(
    workspace: Workspace, actor: Actor, name: str | None, under: str | None = None, at: str | None = None
) -> str:
    workspace.require_may_write(actor)
    with workspace.writing() as writer:
        try:
            return structure.create_checkpoint(writer, name, under, at)
        except Refusal as refusal:
            # With no name, a hub that has a stage template takes its next stage. A person's form knows of no stages.
            if actor is Actor.PERSON and refusal.status == 400 and not any(map(str.isalnum, name or "")):
                raise Refusal(_("Give the checkpoint a name with a letter or a digit in it.")) from refusal
            raise


def switch_checkpoint(workspace: Workspace, name: str) -> None:
    with workspace.writing() as writer:
        structure.set_current(writer, name)


def set_skipped(workspace: Workspace, saved_id: str, *, skipped: bool) -> None:
    with workspace.writing() as writer:
        structure.set_skipped(writer, saved_id, skipped=skipped)
