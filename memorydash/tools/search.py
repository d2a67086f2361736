from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta

from memorydash.arguments import Name, PathText
from memorydash.errors import Refusal
from memorydash.giving.searching import Query, search
from memorydash.hub.tokens import QUARTERS, start_of
from memorydash.search.queries import Result
from memorydash.tools.tool import Answer, Count, Tool
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

RESULTS_IN_FULL = 10  # later ones have one passage
TITLE = 15 * QUARTERS
NOTHING_FOUND = "No saved session matches. Try other words."


class Search(Tool, frozen=True):
    """Search this project's saved sessions and notes, best first, with the matching passages. Use it when the user
    refers to earlier work that is not in this conversation, or with `file` to see when and why a file was changed."""

    tool_name = "mh_search"

    query: Annotated[
        str | None, Meta(description="Words, a question, an identifier or a path. Optional with `file`.")
    ] = None
    file: Annotated[PathText, Meta(description="Only changes to this file, by name or path, newest first.")] = ""
    branch: Annotated[Name, Meta(description="Only sessions on this git branch.")] = ""
    since: Annotated[str, Meta(description="Only sessions from this day on, as 2026-03-14.")] = ""
    until: Annotated[str, Meta(description="Only sessions up to this day.")] = ""
    limit: Annotated[Count, Meta(description="How many sessions, up to 50. 10 if absent.")] = 10

    def answer(self, session: Session) -> Answer:
        if self.query is None and not self.file:
            raise Refusal("`query` is missing. Pass it as a string, or pass `file`.")
        query = Query(self.query or "", self.file, self.branch, self.since, self.until)
        results = search(session.workspace, Actor.MODEL, query, self.limit)
        if not results:
            return Answer("Give some words to search for." if query.is_empty else NOTHING_FOUND)
        advice = 'To read around a hit, pass its id with exchanges to mh_load, as in `sessions`: ["ID#3-5"].'
        return Answer("\n".join([*result_lines(results), advice]))


def result_lines(results: Sequence[Result]) -> Iterator[str]:
    for number, result in enumerate(results, 1):
        facts = [result.date, result.branch and f"branch {result.branch}", f"{result.tokens:,} tokens"]
        facts.append("skipped" if result.skipped else "")
        title = start_of(result.title, TITLE)
        yield f"{number}. {result.id} ({', '.join(filter(None, facts))})" + (
            f" {title}" if title and result.session else ""
        )
        for excerpt in result.excerpts[: None if number <= RESULTS_IN_FULL else 1]:
            where = f"exchange {excerpt.number}" if excerpt.number else "summary" if result.session else "note"
            yield f"   {where}: {excerpt}"
