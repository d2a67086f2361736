from pydantic import Field

from memorydash.remembering.remember import remember
from memorydash.tools.tool import Answer, Tool
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor


class Remember(Tool):
    """Add one line to this project's notes, which every later session is given. Use it when the user states a lasting
    preference, corrects you, reverses a decision or says to remember something. Not for one-off requests."""

    tool_name = "mh_remember"

    text: str = Field(description="One rule or fact that makes sense on its own, in at most 500 characters.")
    replaces: str = Field("", description="The words of the note or earlier statement that no longer holds.")

    def answer(self, session: Session) -> Answer:
        return Answer(str(remember(session.workspace, Actor.MODEL, self.text, replaces=self.replaces, session=session)))
