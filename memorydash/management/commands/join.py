from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from memorydash.hub.address import checked_address
from memorydash.management import base, sharing
from memorydash.sharing.actions import join
from memorydash.sharing.choices import Choices
from memorydash.sharing.progress import Progress


class Command(sharing.Command):
    help = "Share a hub through a git remote: copy the one that is there, or merge this workspace's with it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", metavar="URL", help="the remote's address, or a folder's path")
        super().add_arguments(parser)

    def share(self, options: dict[str, Any], choices: Choices, progress: Progress) -> str:
        address = checked_address(options["url"], Path.cwd())
        return join(base.workspace_here(), base.shell_actor(), address, choices, progress)
