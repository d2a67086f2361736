from pydantic import Field

from memorydash.giving.load import MOST_UNASKED, load
from memorydash.models import LARGEST_BUDGET
from memorydash.tools.tool import Answer, Tool, some_of
from memorydash.workspaces.session import Session

LONGEST_LIST = 200
LIMITS = {
    "window": "No more would fit the room left in the context window.",
    "budget": "No more would fit the budget.",
    "result": "No more would fit one tool result. Load the rest in further calls, by `ID` or `ID#3-5`.",
    "default": f"With no `budget`, a load stops at {MOST_UNASKED:,} tokens. For more, pass a larger `budget`, "
    "or find the exchanges that you need with mh_search.",
}


class Load(Tool):
    """Load saved sessions from the project's memory into this conversation. With no arguments, the newest sessions of
    the current checkpoint, its parents and its links. Prefer mh_search, and then load only the exchanges around a
    hit."""

    tool_name = "mh_load"

    checkpoints: list[str] = Field(
        [], max_length=LONGEST_LIST, description="Checkpoints to load in place of the current one."
    )
    sessions: list[str] = Field(
        [],
        max_length=LONGEST_LIST,
        description="Ids as mh_search gives them. End one in #3 or #3-5 for those exchanges.",
    )
    budget: int | None = Field(
        None, ge=1, le=LARGEST_BUDGET, description="At most this many tokens, newest first. 50,000 if absent."
    )
    links: bool = Field(True, description="Also load linked checkpoints. True if absent.")
    tree: bool = Field(False, description="Also load every sub-checkpoint of the same top-level checkpoint.")

    def answer(self, session: Session) -> Answer:
        return self.answer_within(session, None)

    def answer_within(self, session: Session, most_bytes: int | None) -> Answer:
        loaded = load(
            session,
            self.checkpoints,
            self.sessions,
            self.budget,
            links=self.links,
            tree=self.tree,
            most_bytes=most_bytes,
        )
        origin = f" from {some_of(loaded.checkpoints)}" if loaded.checkpoints else ""
        parts = [f"{source.label} ({source.detail[:-1].lower()})" for source in loaded.memory.sources if source.detail]
        what = [f"{loaded.whole:,} of {loaded.sessions:,} sessions{origin}"] if loaded.whole or not parts else []
        what += [f"part of {some_of(parts)}"] if parts else []
        sentences = [f"Loaded {', and '.join(what)}."]
        sentences += ["The text follows as a message of its own."] if loaded.memory.text and not most_bytes else []
        sentences += [LIMITS[loaded.stopped_by]] if loaded.stopped_by else []
        return Answer("\n".join([" ".join(sentences), *loaded.memory.notices, loaded.receipt]), loaded.memory.text)
