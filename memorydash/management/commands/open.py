import webbrowser
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memorydash.management import base
from memorydash.server.address import find_server


class Command(base.Command):
    help = "Open the dashboard with a fresh sign-in link."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--print", action="store_true", help="only print the link")

    def handle(self, **options: Any) -> None:
        if not (found := find_server()):
            raise CommandError("memorydash is not running. Start it with `memorydash serve`.")
        link = found[0].call("/hooks/link", {})["url"]
        if options["print"] or not webbrowser.open(link):
            self.stdout.write(link)
