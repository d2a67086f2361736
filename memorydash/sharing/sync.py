"""Brings a workspace's hub and its remote into step."""

from memorydash.forgetting.merging import without_forgotten
from memorydash.hub import sync as remote
from memorydash.sharing.deletions import mark_deletions
from memorydash.workspaces.workspace import Workspace


def sync(workspace: Workspace) -> None:
    hub, timeout = workspace.require_hub(), workspace.settings.child_timeout
    remote.sync(hub, timeout, before_folding=mark_deletions, stand_ins=without_forgotten)
