"""Brings a workspace's hub and its remote into step."""

from memorydash.hub import sync as remote
from memorydash.sharing.deletions import mark_deletions
from memorydash.workspaces.workspace import Workspace


def sync(workspace: Workspace) -> None:
    remote.sync(workspace.require_hub(), workspace.settings.child_timeout, before_folding=mark_deletions)
