"""What the commands have in common."""

import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.server.state import prepare_state
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.workspace import Actor, Workspace, find_workspace

CONTROL_CHARACTERS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd")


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
        except KeyboardInterrupt:
            raise CommandError("Stopped.") from None

    def say(self, *lines: str) -> None:
        """For saved text, which must not be able to steer the terminal."""
        self.stdout.write("\n".join(line.translate(CONTROL_CHARACTERS) for line in lines))


def shell_actor() -> Actor:
    in_models_shell = any(harness.shell_variable in os.environ for harness in HARNESSES.values())
    return Actor.MODEL if in_models_shell else Actor.PERSON


def workspace_here() -> Workspace:
    return workspace_at(os.getcwd(), Home.of())


def workspace_at(folder: str, home: Home) -> Workspace:
    """With the hub that the harness's MH_HUB names, where the shell finds none."""
    workspace = find_workspace(folder, home, os.environ.get("MH_HUB", ""))
    if workspace.record.pk and not (workspace.hub or workspace.hub_problem):
        return find_workspace(folder, home, workspace_by_id(workspace.record.pk).asked_hub)
    return workspace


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
