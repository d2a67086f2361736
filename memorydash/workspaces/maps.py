"""A workspace's map, with the settings in force."""

from memorydash.maps.child import Map, MapOptions
from memorydash.maps.pool import pool
from memorydash.models import parse_ports
from memorydash.workspaces.workspace import Workspace

NO_HUB, EVICTED, STOPPED = "no-hub", "evicted", "stopped"


def open_map(workspace: Workspace) -> Map:
    settings = workspace.settings
    return pool.open(
        workspace.require_hub(), _options(workspace), size=settings.pool_size, timeout=settings.child_timeout
    )


def keep_map(workspace: Workspace) -> str:
    """Count the map as in use. Returns which map it is, or why there is none."""
    if not workspace.hub:
        return NO_HUB
    if child := pool.touch(workspace.hub, _options(workspace)):
        return child.name
    return EVICTED if pool.was_evicted(workspace.hub, _options(workspace)) else STOPPED


def _options(workspace: Workspace) -> MapOptions:
    settings = workspace.settings
    return MapOptions(
        settings.map_read_only, settings.map_budget, parse_ports(settings.port_range), workspace.record.path
    )
