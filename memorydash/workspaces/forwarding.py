"""Where the sessions went that a person moved to another workspace. The hub that each one left says so.

That record is not committed. Without it the session counts as deleted there, so nothing is saved twice.
"""

import os
from pathlib import Path

from memorydash.files import write_atomically
from memorydash.formats import Versioned
from memorydash.hub.lock import private_folder
from memorydash.workspaces.workspace import Workspace, find_workspace


class Forwarding(Versioned):
    folder: str


def forwarded(workspace: Workspace, key: str) -> Workspace:
    """The workspace that has the session with this key now, if it was this one's before."""
    passed = set()
    while workspace.hub and workspace.hub not in passed and (record := Forwarding.read(_path(workspace.hub, key))):
        passed.add(workspace.hub)
        if os.path.isdir(record.folder):
            workspace = find_workspace(record.folder, workspace.home)
    return workspace


def forward(key: str, source: Workspace, target: Workspace) -> None:
    _path(target.require_hub(), key).unlink(missing_ok=True)  # it may be coming back
    path = _path(source.require_hub(), key)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, Forwarding(folder=target.record.path).as_bytes(), mode=0o600)


def _path(hub: Path, key: str) -> Path:
    return private_folder(hub) / "moved" / f"{key}.json"
