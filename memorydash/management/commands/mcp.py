from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memorydash.harnesses.hooks.plugin import relay_manifest
from memorydash.harnesses.hooks.program.relay import relay
from memorydash.management import base
from memorydash.server.connections import current_offer
from memorydash.tools.registry import TOOLS, WITHOUT_SESSION


class Command(base.Command):
    help = "Serve search, load and remember to any MCP client, on standard input and output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=base.absolute, default=".", help="the project (default: here)")

    def handle(self, *, folder: Path, **_: Any) -> None:
        if not folder.is_dir():
            raise CommandError(f"There is no folder {folder}. Name the project's folder.")
        offer = replace(current_offer(), tools=[TOOLS[name].definition() for name in WITHOUT_SESSION])
        relay(relay_manifest(offer), str(folder))
