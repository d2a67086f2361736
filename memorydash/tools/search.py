from pydantic import Field

from memorydash.giving.blocks import session_tokens
from memorydash.models import LARGEST_BUDGET
from memorydash.tools.tool import Answer, Tool
from memorydash.workspaces.searching import search
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

RESULTS_WITH_TWO_PASSAGES = 10


class Search(Tool):
    """Search every saved session of this project, best first, with the matching passages. Use it when the user
    refers to earlier work that is not in this conversation."""

    tool_name = "mh_search"

    query: str = Field(description="Words, a question, an identifier or a path.")
    limit: int = Field(10, ge=1, le=LARGEST_BUDGET, description="How many sessions, up to 50. 10 if absent.")

    def answer(self, session: Session) -> Answer:
        results = search(session.workspace, Actor.MODEL, self.query, self.limit)
        if not self.query.strip():
            return Answer("Give some words to search for.")
        if not results:
            return Answer("No saved session matches. Try other words.")
        lines = []
        for number, result in enumerate(results, 1):
            saved, tokens = result.session, session_tokens(result.session, result.contents)
            facts = filter(None, [saved.date, f"{tokens:,} tokens", "skipped" if result.skipped else ""])
            lines.append(f"{number}. {saved.id} ({', '.join(facts)})")
            for excerpt in result.excerpts[: 2 if number <= RESULTS_WITH_TWO_PASSAGES else 1]:
                lines.append(f"   {f'exchange {excerpt.number}' if excerpt.number else 'summary'}: {excerpt}")
        return Answer("\n".join([*lines, "To read one whole, pass its id to mh_load as `sessions`."]))
