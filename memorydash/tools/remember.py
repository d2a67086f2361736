from typing import Annotated

from msgspec import Meta

from memorydash.remembering.remember import remember
from memorydash.tools.tool import Answer, Tool
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor


class Remember(Tool, frozen=True):
    """Add one line to this project's notes, which every later session is given. Use it when the user states a lasting
    preference, corrects you, reverses a decision or says to remember something. Not for one-off requests."""

    tool_name = "mh_remember"

    text: Annotated[str, Meta(description="One rule or fact that makes sense on its own, in at most 500 characters.")]
    replaces: Annotated[str, Meta(description="The words of the note or earlier statement that no longer holds.")] = ""

    def answer(self, session: Session) -> Answer:
        return Answer(str(remember(session.workspace, Actor.MODEL, self.text, replaces=self.replaces, session=session)))
