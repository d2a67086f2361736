import argparse
import os
import threading
import webbrowser
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandParser

from memorydash.harnesses.registry import DEFAULT
from memorydash.management import base
from memorydash.server.connections import installed_homes
from memorydash.server.run import serve

IDLE_HOUR = 3600


class Command(base.Command):
    help = "Serve the dashboard on loopback and print a sign-in link. The default command."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=port, help="0 for any free port (default: 8765, or any if it is taken)")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")
        parser.add_argument("--connect", action="store_true", help="first connect dsh, if it is found")
        # How the plugin starts it: silent, and gone after an idle hour.
        parser.add_argument("--background", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, port: int | None, no_browser: bool, connect: bool, background: bool, **_: Any) -> None:
        if connect:
            self._connect_dsh()

        def ready(link: str) -> None:
            if background:
                return
            try:
                self.stdout.write(f"memorydash is running. Sign in within five minutes: {link}")
                self.stdout.flush()
            except BrokenPipeError:  # whoever read the first link has gone by the time of a restart
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=[link]).start()

        serve(port, idle_exit=IDLE_HOUR if background else None, ready=ready)

    def _connect_dsh(self) -> None:
        """The others are only offered: whoever runs this came for dsh, and may not want them changed."""
        if not (homes := installed_homes()):
            self.stdout.write("No harness was found. Once it is installed, press Connect on the home page.")
        for home in homes:
            if home.harness is DEFAULT:
                call_command("connect", DEFAULT.name, stdout=self.stdout)
            elif not home.harness.is_connected(home.path):
                self.stdout.write(
                    f"Found {home.harness.label}. To give it the same memory, press Connect on the home page."
                )


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)
