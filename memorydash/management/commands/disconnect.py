from typing import Any

from django.core.management.base import CommandParser

from memorydash.harnesses.registry import Home
from memorydash.management import base
from memorydash.server import connections


class Command(base.Command):
    help = "Remove the plugin from the harness. Hubs and notes stay."

    def add_arguments(self, parser: CommandParser) -> None:
        base.add_home_option(parser)

    def handle(self, *, dsh_home: Home, **_: Any) -> None:
        connections.disconnect(dsh_home)
        self.stdout.write(f"The harness at {dsh_home} is disconnected. Restart it if it is running.")
