"""What a prompt would be given now, and what that depends on."""

from dataclasses import dataclass

from memorydash.files import stamp
from memorydash.giving.frame import Memory
from memorydash.giving.listener import Listener
from memorydash.giving.notes import notes_part
from memorydash.giving.start import preview
from memorydash.hub.tokens import QUARTERS
from memorydash.models import OVERRIDABLE
from memorydash.notes.files import note_files
from memorydash.workspaces.branches import checkout_of, current_branch
from memorydash.workspaces.workspace import Workspace


@dataclass(frozen=True)
class Trial:
    memory: Memory
    budget: int
    budgeted: int  # the tokens that count against it

    @property
    def notes(self) -> int:
        """They have a budget of their own, in bytes."""
        return self.memory.tokens - self.budgeted


def try_first_prompt(workspace: Workspace, prompt: str, budget: int | None, window: int) -> Trial:
    memory = preview(workspace, prompt, budget, window)
    notes = -(-notes_part(workspace).cost // QUARTERS)  # rounded up
    has_more = not notes or any(source.kind != "notes" for source in memory.sources)
    budget = Listener.next_in(workspace, window).budget if budget is None else budget
    return Trial(memory, budget, max(memory.tokens - notes, 0) if has_more else 0)


def inputs_beside_the_hub(workspace: Workspace) -> tuple[object, ...]:
    """Changes when the settings, the four notes or the branch do."""
    return (
        *(getattr(workspace.settings, name) for name in OVERRIDABLE),
        *(stamp(file.path) for file in note_files(workspace)),
        current_branch(checkout_of(workspace.folders)),
    )
