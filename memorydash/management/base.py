"""What the commands have in common."""

import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.registry import Home
from memorydash.server.state import prepare_state


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }
    needs_database = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with storage_errors_as_refusals():
                if self.needs_database:
                    prepare_state()
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal


def absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def add_home_option(parser: CommandParser, *, default: bool = True) -> None:
    parser.add_argument(
        "--dsh-home",
        type=lambda path: Home.of(path=absolute(path)),
        default=Home.of() if default else None,
        metavar="DIR",
        help="DeepSeek Harness's home (default: $DSH_HOME or ~/.dsh)",
    )
