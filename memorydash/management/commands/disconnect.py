from typing import Any

from django.core.management.base import CommandParser

from memorydash.harnesses.registry import Home
from memorydash.management import base, harnesses
from memorydash.server import connections


class Command(base.Command):
    help = "Remove the plugin from a harness, or from each. Hubs and notes stay."

    def add_arguments(self, parser: CommandParser) -> None:
        harnesses.add_choice(parser)

    def handle(self, *, harness: str | None, dsh_home: Home | None, **_: Any) -> None:
        harnesses.with_each(harnesses.chosen_homes(harness, dsh_home), self._disconnect)

    def _disconnect(self, home: Home) -> None:
        connections.disconnect(home)
        self.stdout.write(f"{home.harness.label} at {home} is disconnected. Restart it if it is running.")
