"""The harness homes that this memorydash has to do with."""

from contextlib import suppress

from django.db import DatabaseError

from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.models import Connection, Session


def known_homes() -> list[Home]:
    """Those that were connected, the default ones, and those that sessions came from."""
    connected = Connection.objects.values_list("harness", "home")
    used = Session.objects.values_list("harness", "home").distinct()
    defaults = ((name, None) for name in HARNESSES)
    return list(dict.fromkeys(Home.of(name, path) for name, path in (*connected, *defaults, *used)))


def homes_with(dsh_home: Home | None) -> list[Home]:
    """For a command, where a dsh home that is named takes the place of dsh's others."""
    return [dsh_home, *(home for home in known_homes() if home.harness is not DEFAULT)] if dsh_home else known_homes()


def notes_home(home: Home) -> Home:
    """Every harness has the same global notes: those in dsh's home, whether or not dsh is installed."""
    if home.harness is DEFAULT:
        return home
    with suppress(DatabaseError):
        connected = Connection.objects.filter(harness=DEFAULT.name).order_by("pk").values_list("home", flat=True)
        return Home.of(DEFAULT.name, connected.first())
    return Home.of()
