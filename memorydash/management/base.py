"""What the commands have in common."""

import argparse
import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.dsh.homes import default_home
from memorydash.server.state import prepare_state


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        for action in parser._actions:
            if action.dest in ("version", "verbosity", "settings", "pythonpath", "traceback") or "color" in action.dest:
                action.help = argparse.SUPPRESS
        return parser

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
        type=absolute,
        default=default_home() if default else None,
        metavar="DIR",
        help="the harness's home (default: $DSH_HOME or ~/.dsh)",
    )
