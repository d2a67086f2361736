"""The projects in which a harness was used, and which have no memory here yet."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.records import once_saved
from memorydash.workspaces.workspace import find_workspace


@dataclass
class PastProject:
    path: Path
    sessions: Counter[str] = field(default_factory=Counter)  # by the harness's label
    last: datetime = datetime.min

    @property
    def counts(self) -> list[tuple[str, int]]:
        return self.sessions.most_common()


def past_projects() -> list[PastProject]:
    """The latest first. Only the start of each log is read, and only once."""
    projects: dict[Path, PastProject] = {}
    root_of = cache(_root_without_memory)
    for home in known_homes():
        for folder, path in _sessions(home):
            with suppress(Refusal, OSError):
                if root := root_of(folder, home):
                    modified = datetime.fromtimestamp(os.path.getmtime(path))
                    project = projects.setdefault(root, PastProject(root))
                    project.sessions[home.harness.label] += 1
                    project.last = max(project.last, modified)
    return sorted(projects.values(), key=lambda project: project.last, reverse=True)


def _sessions(home: Home) -> Iterator[tuple[str, Path]]:
    for log in home.list_logs():
        with suppress(Refusal, OSError, LookupError):
            if folder := _began_in(home, log.path):
                yield folder, log.path


@lru_cache(maxsize=50_000)
def _began_in(home: Home, path: Path) -> str:
    """Empty for a subagent. A log that names no folder yet raises, and so is not remembered."""
    header = home.harness.read_header(path)
    if not header.cwd:
        raise LookupError(path)
    return "" if header.subagent else header.cwd


def _root_without_memory(folder: str, home: Home) -> Path | None:
    if not os.path.isabs(folder) or not os.path.isdir(folder):
        return None
    workspace = find_workspace(folder, home)
    has_memory = workspace.record.pk and workspace.hub and not workspace.needs_consent
    # A hub in the user's home, or above it, would serve every project.
    is_too_wide = Path.home().resolve().is_relative_to(workspace.root)
    # Its row offers Repair, which says that an import would bring back what was deleted.
    lost_its_hub = not workspace.hub and once_saved(workspace).exists()
    return None if has_memory or lost_its_hub or is_too_wide or workspace.paused else workspace.root
