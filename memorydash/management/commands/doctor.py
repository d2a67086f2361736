import os
import shlex
from pathlib import Path
from typing import Any

from django.core.checks import CheckMessage
from django.core.management.base import CommandError, CommandParser

from memorydash.checks import examine
from memorydash.harnesses.registry import Home
from memorydash.management import base
from memorydash.models import Workspace
from memorydash.saving.repairing import repair_hub
from memorydash.server.state import prepare_state
from memorydash.workspaces.records import workspace_of
from memorydash.workspaces.workspace import find_workspace


class Command(base.Command):
    help = "Check the set-up and say how to mend each problem."
    needs_database = False  # it reports on the state folder as it finds it

    def add_arguments(self, parser: CommandParser) -> None:
        about = "instead, repair that workspace's damaged or removed hub (default: here)"
        parser.add_argument("--repair", nargs="?", const=".", type=base.absolute, metavar="DIR", help=about)

    def handle(self, *, repair: Path | None, **_: Any) -> None:
        if repair:
            self._repair(repair)
            return
        findings = examine()
        for finding in findings:
            self._report(finding)
        if serious := sum(finding.is_serious() for finding in findings):
            raise CommandError(f"{serious} to mend.")

    def _repair(self, folder: Path) -> None:
        prepare_state()
        workspace = find_workspace(str(folder), Home.of(), os.environ.get("MH_HUB", ""))
        if workspace.record.pk and not workspace.asked_hub:
            workspace = workspace_of(workspace.record)  # as the check saw it
        self.say(repair_hub(workspace, base.shell_actor()))

    def _report(self, finding: CheckMessage) -> None:
        label = "PROBLEM" if finding.is_serious() else "warning" if finding.hint else "ok"
        where = f"{finding.obj}: " if isinstance(finding.obj, Workspace) else ""
        command = f"Run: memorydash doctor --repair {shlex.quote(str(finding.obj))}" if finding.id == "repair" else ""
        self.say(f"{label:<8} {where}{finding.msg}", *(f"{'':<8} {line}" for line in (finding.hint, command) if line))
