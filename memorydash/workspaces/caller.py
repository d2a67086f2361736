"""How a harness names a session: in every request, and in the notes that it leaves when no server answers."""

import os
from typing import Annotated

from pydantic import AfterValidator, Field

from memorydash.arguments import Arguments
from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.workspaces.session import Session, find_session
from memorydash.workspaces.workspace import find_workspace


def _text(value: str) -> str:
    if "\0" in value:
        raise ValueError("holds a character that is not text.")
    return value


def _absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError("must be an absolute path.")
    return path


def _home(path: str) -> str:
    return path and _absolute(os.path.expanduser(path))


def _known(harness: str) -> str:
    if harness not in HARNESSES:
        raise ValueError(f"must be one of: {', '.join(HARNESSES)}.")
    return harness


PathText = Annotated[str, Field(max_length=4096), AfterValidator(_text)]
AbsolutePath = Annotated[PathText, AfterValidator(_absolute)]
HomePath = Annotated[PathText, AfterValidator(_home)]


class Caller(Arguments):
    session_id: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_text)]
    cwd: AbsolutePath
    harness: Annotated[str, AfterValidator(_known)] = DEFAULT.name
    home: HomePath = ""
    dsh_home: HomePath = ""
    hub: PathText = ""

    def session(self) -> Session:
        home = self.home or (self.dsh_home if self.harness == DEFAULT.name else "")
        return find_session(self.session_id, self.cwd, Home.of(self.harness, home), self.hub)


class Visitor(Caller):
    """An MCP client, which has a workspace but no session that we know of."""

    session_id: str = ""

    def session(self) -> Session:
        home = Home.of(self.harness, self.home)
        return Session("", home, self.cwd, find_workspace(self.cwd, home, self.hub), None)
