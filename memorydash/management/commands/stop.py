from typing import Any

from memorydash.management import base
from memorydash.server.control import stop_running


class Command(base.Command):
    help = "Stop the server and its maps."
    needs_database = False

    def handle(self, **_: Any) -> None:
        self.stdout.write("Stopped." if stop_running() else "memorydash is not running.")
