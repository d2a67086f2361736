"""A workspace's map, with the settings in force."""

from memorydash.hub.guard import keep_guard
from memorydash.maps.attention import Report
from memorydash.maps.child import Map, MapOptions
from memorydash.maps.pool import pool
from memorydash.models import parse_ports
from memorydash.workspaces.workspace import Workspace

NO_HUB, EVICTED, STOPPED = "no-hub", "evicted", "stopped"


def open_map(workspace: Workspace, *, as_use: bool) -> Map:
    hub, settings = workspace.require_hub(), workspace.settings
    keep_guard(workspace.git())  # text may be deleted here before any save
    return pool.open(hub, _options(workspace), size=settings.pool_size, timeout=settings.child_timeout, as_use=as_use)


def note_attention(workspace: Workspace, tab: str, report: Report) -> None:
    if workspace.hub and (child := pool.find(workspace.hub, _options(workspace))):
        child.attention.note(tab, report)


def map_state(workspace: Workspace) -> str:
    """Which map runs, or why there is none. Asking does not count as use."""
    if not workspace.hub:
        return NO_HUB
    if child := pool.find(workspace.hub, _options(workspace)):
        return child.name
    return EVICTED if pool.was_evicted(workspace.hub, _options(workspace)) else STOPPED


def _options(workspace: Workspace) -> MapOptions:
    settings = workspace.settings
    return MapOptions(
        settings.map_read_only, settings.map_budget, parse_ports(settings.port_range), workspace.record.path
    )
