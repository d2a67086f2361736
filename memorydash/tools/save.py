from typing import Annotated

from pydantic import BeforeValidator, Field

from memorydash.hub.normalise import storable
from memorydash.saving.save import save
from memorydash.tools.tool import LONGEST_NAME, Answer, Tool
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

# Half an emoji is no reason to refuse a whole summary.
Summary = Annotated[
    str, Field(max_length=1_000_000), BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text)
]


class Save(Tool):
    """Save this session to the project's memory now: its dialog, or a summary that you write in its place.
    Saving again updates the same file."""

    tool_name = "mh_save"

    checkpoint: str | None = Field(
        None, max_length=LONGEST_NAME, description="Move the session to this existing checkpoint."
    )
    summary: Summary | None = Field(None, description="Markdown that replaces the dialog so far.")

    def answer(self, session: Session) -> Answer:
        return Answer(str(save(session, Actor.MODEL, checkpoint=self.checkpoint, summary=self.summary)))
