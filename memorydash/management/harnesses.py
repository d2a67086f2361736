"""Which harnesses `connect` and `disconnect` mean."""

from collections.abc import Callable

from django.core.management.base import CommandParser

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.management.base import add_home_option
from memorydash.server.connections import installed_homes


def add_choice(parser: CommandParser) -> None:
    parser.add_argument("harness", nargs="?", choices=list(HARNESSES), help="default: each that is installed")
    add_home_option(parser, default=False)


def chosen_homes(harness: str | None, dsh_home: Home | None) -> list[Home]:
    if dsh_home and harness not in (None, DEFAULT.name):
        raise Refusal("--dsh-home is for dsh alone. For the others, set CLAUDE_CONFIG_DIR or CODEX_HOME.")
    if dsh_home or harness:
        return [dsh_home or Home.of(harness or DEFAULT.name)]
    return installed_homes() or [Home.of()]


def with_each(homes: list[Home], action: Callable[[Home], None]) -> None:
    """One that fails does not keep the others from their turn."""
    refusals = []
    for home in homes:
        try:
            with storage_errors_as_refusals():
                action(home)
        except Refusal as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refusal("\n".join(refusals))
