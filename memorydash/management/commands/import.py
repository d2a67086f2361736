from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress

from memorydash.giving.indexing import index_now, indexing_meanwhile
from memorydash.harnesses.registry import Home
from memorydash.management import base
from memorydash.saving.importing import import_sessions
from memorydash.workspaces.homes import homes_with


class Command(base.Command):
    help = "Save a workspace's past sessions from every harness, in one commit. Safe to repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dir", nargs="?", default=".", type=base.absolute, help="the workspace (default: here)")
        parser.add_argument("--dry-run", action="store_true", help="list what would be saved, and write nothing")
        base.add_home_option(parser, default=False)

    def handle(self, *, dir: Path, dry_run: bool, dsh_home: Home | None, **_: Any) -> None:
        homes = homes_with(dsh_home)
        workspace = base.workspace_at(str(dir), homes[0])
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Importing", total=None)
            with indexing_meanwhile(workspace) as start_indexing:
                report = import_sessions(
                    workspace,
                    homes,
                    dry_run=dry_run,
                    progress=lambda done, total: bar.update(task, completed=done, total=total),
                    once_in_place=start_indexing,
                )
                bar.update(task, description="Indexing", total=None)
        for name in report.saved if dry_run else ():
            self.stdout.write(name)
        self.stdout.write(report.in_words(dry_run=dry_run))
        if report.saved and not dry_run:
            index_now(workspace)
        if report.problems:
            raise CommandError("\n".join(report.problems))
