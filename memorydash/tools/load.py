from pydantic import Field

from memorydash.giving.load import load
from memorydash.models import LARGEST_BUDGET
from memorydash.tools.tool import Answer, Tool, some_of
from memorydash.workspaces.session import Session

LONGEST_LIST = 200


class Load(Tool):
    """Load saved sessions from the project's memory into this conversation. With no arguments, every session of
    the current checkpoint, its parents and its links. Recent memory was already given at session start, so prefer
    mh_search and then load only the hits."""

    tool_name = "mh_load"

    checkpoints: list[str] = Field(
        [], max_length=LONGEST_LIST, description="Checkpoints to load in place of the current one."
    )
    sessions: list[str] = Field(
        [], max_length=LONGEST_LIST, description="Single sessions, as the checkpoint/file ids that mh_search gives."
    )
    budget: int | None = Field(
        None, ge=1, le=LARGEST_BUDGET, description="At most this many tokens, newest first. No limit if absent."
    )
    links: bool = Field(True, description="Also load linked checkpoints. True if absent.")
    tree: bool = Field(False, description="Also load every sub-checkpoint of the same top-level checkpoint.")

    def answer(self, session: Session) -> Answer:
        loaded = load(session, self.checkpoints, self.sessions, self.budget, links=self.links, tree=self.tree)
        origin = f" from {some_of(loaded.checkpoints)}" if loaded.checkpoints else ""
        sentences = [f"Loaded {loaded.whole:,} of {loaded.selected:,} sessions{origin}."]
        if loaded.memory.text:
            sentences.append("They follow as a message of their own.")
        if loaded.whole < loaded.selected:
            limit = "the room left in the context window" if loaded.window_was_the_limit else "the budget"
            sentences.append(f"Only the newest that fit {limit} were taken.")
        return Answer("\n".join([" ".join(sentences), *loaded.notices, loaded.receipt]), loaded.memory.text)
