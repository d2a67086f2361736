"""The harness homes that this memorydash has to do with."""

from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.models import Connection, Session


def known_homes() -> list[Home]:
    """Those that were connected, the default ones, and those that sessions came from."""
    connected = Connection.objects.values_list("harness", "home")
    used = Session.objects.values_list("harness", "home").distinct()
    defaults = ((name, None) for name in HARNESSES)
    return list(dict.fromkeys(Home.of(name, path) for name, path in (*connected, *defaults, *used)))
