"""The harnesses that memorydash knows, by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memorydash.harnesses.claude.harness import Claude
from memorydash.harnesses.codex.harness import Codex
from memorydash.harnesses.dsh.harness import Dsh
from memorydash.harnesses.protocol import Harness, LogFile

DEFAULT: Harness = Dsh()
HARNESSES: dict[str, Harness] = {harness.name: harness for harness in (DEFAULT, Claude(), Codex())}


@dataclass(frozen=True)
class Home:
    """One harness's folder of configuration and logs."""

    harness: Harness
    path: str

    @classmethod
    def of(cls, name: str = DEFAULT.name, path: str | Path | None = None) -> Home:
        return cls(HARNESSES[name], str(path or HARNESSES[name].default_home()))

    def find_log(self, session_id: str) -> Path | None:
        return self.harness.find_log(self.path, session_id)

    def list_logs(self) -> Iterator[LogFile]:
        return self.harness.list_logs(self.path)

    def __str__(self) -> str:
        return self.path
