"""Where the sessions went that a person moved to another workspace. The hub that each one left says so.

That record is not committed. Without it the session counts as deleted there, so nothing is saved twice.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.formats import Versioned
from memorydash.hub.deletions import Deletions, read_deletions
from memorydash.hub.ledger import Ledger, read_ledger
from memorydash.hub.lock import private_folder
from memorydash.hub.naming import mh_key, session_key
from memorydash.presence import exists
from memorydash.workspaces import configuration
from memorydash.workspaces.moves import former_folders
from memorydash.workspaces.workspace import Workspace, find_workspace


class Forwarding(Versioned, frozen=True):
    folder: str


def workspace_now(began_in: Workspace, session_id: str) -> Workspace:
    """A subagent, or a fork that has not been saved yet, goes where its parent went."""
    if began_in.hub and exists(_folder(began_in.hub)):
        for name in _lineage(began_in, session_id):
            if exists(_path(began_in.hub, key := session_key(name, began_in.home.harness.name))):
                return forwarded(began_in, key)
            if _has_record_of(began_in, name):
                break
    return began_in


def forwarded(workspace: Workspace, key: str) -> Workspace:
    """The workspace that has the session with this key now, if it was this one's before."""
    passed = set()
    while workspace.hub and workspace.hub not in passed and (record := Forwarding.read(_path(workspace.hub, key))):
        passed.add(workspace.hub)
        if folder := _present_name(record.folder):
            workspace = find_workspace(folder, workspace.home)
    return workspace


def forward(key: str, source: Workspace, target: Workspace) -> None:
    _path(target.require_hub(), key).unlink(missing_ok=True)  # it may be coming back
    path = _path(source.require_hub(), key)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, Forwarding(folder=target.record.path).as_bytes(), mode=0o600)


def forward_unless_done(key: str, source: Workspace, target: Workspace) -> None:
    if source.hub != target.hub and not exists(_path(source.require_hub(), key)):
        forward(key, source, target)


def _lineage(workspace: Workspace, name: str) -> Iterator[str]:
    """The session, then its parent, and so on."""
    home, met = workspace.home, set[str]()
    while name and name not in met:
        yield name
        met.add(name)
        parent = ""
        with suppress(Refusal, OSError):
            parent = home.harness.read_header(log).parent if (log := home.find_log(name)) else ""
        name = parent or home.harness.list_forks(home.path).get(name, "")


def _has_record_of(workspace: Workspace, session_id: str) -> bool:
    hub, harness = workspace.require_hub(), workspace.home.harness.name
    key = session_key(session_id, harness)
    with suppress(Refusal):  # a damaged record is one too, and the save will report it
        if read_ledger(hub, key) == Ledger() and read_deletions(hub, key) == Deletions():
            return any(map(workspace.catalog().with_key, (key, mh_key(session_id, harness))))
    return True


def _present_name(folder: str) -> str:
    """The project may have been renamed since. Empty if it has gone."""
    if os.path.isdir(folder):
        return folder
    return next((path for path in configuration.current().workspaces if folder in former_folders(Path(path))), "")


def _folder(hub: Path) -> Path:
    return private_folder(hub) / "moved"


def _path(hub: Path, key: str) -> Path:
    return _folder(hub) / f"{key}.json"
