"""How a harness names a session: in every request, and in the notes that it leaves when no server answers."""

import os
from typing import Annotated

from msgspec import Meta

from memorydash.arguments import ONLY_TEXT, Arguments, PathText
from memorydash.errors import Refusal
from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.workspaces.session import Session, find_session
from memorydash.workspaces.workspace import find_workspace


class Caller(Arguments, frozen=True, kw_only=True):
    session_id: Annotated[str, ONLY_TEXT, Meta(min_length=1, max_length=200)]
    cwd: PathText
    harness: str = DEFAULT.name
    home: PathText = ""
    dsh_home: PathText = ""
    hub: PathText = ""

    def __post_init__(self) -> None:
        require_absolute("cwd", self.cwd)
        if self.harness not in HARNESSES:
            raise Refusal(f"`harness` must be one of: {', '.join(HARNESSES)}.")
        for name in ("home", "dsh_home"):
            if path := getattr(self, name):
                require_absolute(name, os.path.expanduser(path))

    def session(self) -> Session:
        home = self.home or (self.dsh_home if self.harness == DEFAULT.name else "")
        return find_session(self.session_id, self.cwd, Home.of(self.harness, os.path.expanduser(home)), self.hub)


class Visitor(Caller, frozen=True, kw_only=True):
    """An MCP client, which has a workspace but no session that we know of."""

    session_id: str = ""

    def session(self) -> Session:
        home = Home.of(self.harness, os.path.expanduser(self.home))
        return Session("", home, self.cwd, find_workspace(self.cwd, home, self.hub), None)


def require_absolute(name: str, path: str) -> None:
    if not os.path.isabs(path):
        raise Refusal(f"`{name}` must be an absolute path.")
