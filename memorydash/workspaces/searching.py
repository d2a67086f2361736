"""Searches a workspace's hub."""

from memorydash.search import queries
from memorydash.workspaces.workspace import Actor, Workspace

MOST_RESULTS = 50


def search(workspace: Workspace, actor: Actor, query: str, limit: int) -> list[queries.Result]:
    workspace.require_may_read(actor)
    return queries.search(workspace.catalog(), query, min(limit, MOST_RESULTS))
