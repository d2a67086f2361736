"""Who memory is for: a session with all that it has in view, or the next session in a workspace."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from memorydash import models
from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.naming import session_key
from memorydash.workspaces.branches import checkout_of, current_branch
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

WINDOW_SHARE = 20  # memory takes at most a twentieth of a known window
GENERATIONS = 20


@dataclass(frozen=True)
class Listener:
    workspace: Workspace
    catalog: Catalog  # empty where there is no hub
    branch: str
    window: int = 0  # in tokens; 0 if unknown
    own: SavedSession | None = None
    hidden: int = 0  # how many of its own exchanges compaction has taken from the model
    ancestors: tuple[str, ...] = ()  # the ids of the sessions that it was forked from
    in_view: frozenset[str] = field(default_factory=frozenset)  # saved sessions that are this very conversation

    @classmethod
    def next_in(cls, workspace: Workspace, window: int = 0) -> Listener:
        return cls(workspace, workspace.catalog_or_empty(), current_branch(checkout_of(workspace.folders)), window)

    @classmethod
    def of(cls, session: Session, window: int | None, *, just_compacted: bool = False) -> Listener:
        ancestors: tuple[str, ...] = ()
        hidden = 0
        with suppress(Refusal, OSError):
            log = session.read_log()
            # A caller may know of a compaction that the log does not show.
            gone = log.messages[: log.compacted or (len(log.messages) if just_compacted else 0)]
            hidden, window = sum(message.from_user for message in gone), window or log.window
            ancestors = () if gone else tuple(_ancestors(session, log.header.parent))
        catalog = session.workspace.catalog_or_empty()
        saved = [catalog.with_key(session_key(name, session.home.harness.name)) for name in (session.id, *ancestors)]
        in_view = frozenset(one.id for one in saved if one)
        return cls(session.workspace, catalog, session.branch(), window or 0, saved[0], hidden, ancestors, in_view)

    @property
    def settings(self) -> models.Configuration:
        return self.workspace.settings

    @property
    def harness(self) -> str:
        return self.workspace.home.harness.name

    @property
    def budget(self) -> int:
        """A budget that a person chose holds whatever the window."""
        budget = self.settings.checkpoint_budget
        return self.within_window(budget) if budget == models.DEFAULT_BUDGET else budget

    def within_window(self, tokens: int) -> int:
        return min(tokens, self.window // WINDOW_SHARE) if self.window else tokens


def _ancestors(session: Session, parent: str) -> Iterator[str]:
    for _generation in range(GENERATIONS):
        if parent:
            yield parent
            path = session.home.find_log(parent)
            parent = session.home.harness.read_header(path).parent if path else ""
