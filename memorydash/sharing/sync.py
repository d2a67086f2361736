"""Brings a workspace's hub and its remote into step."""

from memorydash.hub import sync as remote
from memorydash.workspaces.workspace import Workspace


def sync(workspace: Workspace) -> None:
    remote.sync(workspace.require_hub(), workspace.settings.child_timeout)
