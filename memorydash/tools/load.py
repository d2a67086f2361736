from typing import Annotated

from msgspec import Meta

from memorydash.giving.load import MOST_UNASKED, load
from memorydash.tools.tool import Answer, Count, Tool, some_of
from memorydash.workspaces.session import Session

Names = Annotated[list[str], Meta(max_length=200)]
LIMITS = {
    "window": "No more would fit the room left in the context window.",
    "budget": "No more would fit the budget.",
    "result": "No more would fit one tool result. Load the rest in further calls, by `ID` or `ID#3-5`.",
    "default": f"With no `budget`, a load stops at {MOST_UNASKED:,} tokens. For more, pass a larger `budget`, "
    "or find the exchanges that you need with mh_search.",
}


class Load(Tool, frozen=True):
    """Load saved sessions from the project's memory into this conversation. With no arguments, the newest sessions of
    the current checkpoint, its parents and its links. Prefer mh_search, and then load only the exchanges around a
    hit."""

    tool_name = "mh_load"

    checkpoints: Annotated[Names, Meta(description="Checkpoints to load in place of the current one.")] = []
    sessions: Annotated[
        Names, Meta(description="Ids as mh_search gives them. End one in #3 or #3-5 for those exchanges.")
    ] = []
    budget: Annotated[Count | None, Meta(description="At most this many tokens, newest first. 50,000 if absent.")] = (
        None
    )
    links: Annotated[bool, Meta(description="Also load linked checkpoints. True if absent.")] = True
    tree: Annotated[bool, Meta(description="Also load every sub-checkpoint of the same top-level checkpoint.")] = False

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
