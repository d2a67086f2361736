import os
import webbrowser
from typing import Any

from django.core.management.base import CommandParser

from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.management import base
from memorydash.server.control import lasting_server


class Command(base.Command):
    help = "Open this project's page, or in a harness's shell this session's, with a fresh sign-in link."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--print", action="store_true", help="only print the link")

    def handle(self, **options: Any) -> None:
        place = {"cwd": os.getcwd(), "hub": os.environ.get("MH_HUB", "")}
        link = lasting_server().call("/hooks/link", {**place, **_calling_session()})["url"]
        if options["print"] or not webbrowser.open(link):
            self.stdout.write(link)


def _calling_session() -> dict[str, str]:
    """A harness that was started from another's shell inherits its variable, and has the fresher log."""
    found = []
    for harness in HARNESSES.values():
        home, session_id = Home.of(harness.name), os.environ.get(harness.shell_variable)
        if session_id and (log := home.find_log(session_id)):
            found.append((log.stat().st_mtime, {"session_id": session_id, "harness": harness.name, "home": home.path}))
    return max(found, key=lambda one: one[0])[1] if found else {}
