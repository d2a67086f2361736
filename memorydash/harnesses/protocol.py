"""What memorydash needs from a harness."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from django.utils.translation import gettext as _

from memorydash.dialog.messages import Header, Log


class LogFile(NamedTuple):
    session_id: str
    path: Path


@dataclass(frozen=True)
class Offer:
    """What `connect` gives a harness. It must be enough to go by while no server runs."""

    serve: Sequence[str]  # the command that starts the server
    tools: Sequence[dict[str, object]]
    skill: dict[str, str] | None
    tab: bool


@dataclass(frozen=True)
class Rival:
    """Something else in the harness that gives or saves memory."""

    name: str
    folder: Path
    removal: str  # how to remove it
    options: dict[str, object]  # as it names them
    settings: dict[str, object]  # the same under our names, in our units

    @property
    def warning(self) -> str:
        message = _("%(name)s is installed in %(folder)s, so memory would be given twice.")
        return message % {"name": self.name, "folder": self.folder}


def no_rivals(_folder: str) -> Iterator[Rival]:
    return iter(())


class Harness(Protocol):
    """A home is the folder in which a harness keeps its configuration and its logs."""

    name: str  # in requests, in the database, and in the names of saved files
    label: str  # as people know it
    longest_tool_result: int  # in bytes; the harness cuts a longer one
    longest_memory: int | None  # in UTF-16 characters; the harness would set a longer message from a hook aside
    shell_variable: str  # holds the session's id in the shell that it gives a model
    reports_every_turn: bool  # its end, even after an interrupt or an error

    def default_home(self) -> str: ...

    def is_installed(self) -> bool: ...

    def find_log(self, home: str, session_id: str) -> Path | None: ...

    def list_logs(self, home: str) -> Iterator[LogFile]: ...

    def read_header(self, path: Path) -> Header: ...

    def read_log(self, path: Path, size: int | None = None) -> Log:
        """Called at every turn, so it should read only what is new. With `size`, the log as it was when it had that
        many bytes. Raises Refusal for a damaged one."""

    def list_forks(self, home: str) -> dict[str, str]:
        """Each fork's parent, by session id."""

    def connect(self, home: str, offer: Offer) -> None:
        """Also brings a connected home up to date."""

    def disconnect(self, home: str) -> None: ...

    def is_connected(self, home: str) -> bool:
        """To this state folder."""

    def is_up_to_date(self, home: str, offer: Offer) -> bool: ...

    def problems(self, home: str) -> Iterator[tuple[str, str]]:
        """What keeps memory from working there, each with its remedy."""

    def rivals(self, home: str, /) -> Iterator[Rival]: ...

    def rivals_in_project(self, project: str, /) -> Iterator[Rival]: ...
