"""A workspace's map, with the settings in force."""

from memorydash.maps.child import Map, MapOptions
from memorydash.maps.pool import pool
from memorydash.models import parse_ports
from memorydash.workspaces.workspace import Place

NO_HUB, EVICTED, STOPPED = "no-hub", "evicted", "stopped"


def open_map(place: Place) -> Map:
    settings = place.settings
    return pool.open(place.require_hub(), _options(place), size=settings.pool_size, timeout=settings.child_timeout)


def keep_map(place: Place) -> str:
    """Count the map as in use. Returns which map it is, or why there is none."""
    if not place.hub:
        return NO_HUB
    if child := pool.touch(place.hub, _options(place)):
        return child.name
    return EVICTED if pool.was_evicted(place.hub, _options(place)) else STOPPED


def _options(place: Place) -> MapOptions:
    settings = place.settings
    return MapOptions(
        settings.map_read_only, settings.map_budget, parse_ports(settings.port_range), place.workspace.path
    )
