from typing import Annotated

from msgspec import Meta

from memorydash.arguments import Name
from memorydash.hub.normalise import storable
from memorydash.saving.save import save
from memorydash.tools.tool import Answer, Tool
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

Summary = Annotated[str, Meta(max_length=1_000_000)]


class Save(Tool, frozen=True):
    """Save this session to the project's memory now: its dialog, or a summary that you write in its place.
    Saving again updates the same file."""

    tool_name = "mh_save"

    checkpoint: Annotated[Name | None, Meta(description="Move the session to this existing checkpoint.")] = None
    summary: Annotated[Summary | None, Meta(description="Markdown that replaces the dialog so far.")] = None

    def answer(self, session: Session) -> Answer:
        summary = self.summary and storable(self.summary)  # half an emoji is no reason to refuse it
        return Answer(str(save(session, Actor.MODEL, checkpoint=self.checkpoint, summary=summary)))
