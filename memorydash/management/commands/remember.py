import os
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from memorydash.errors import NotFound
from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.management import base
from memorydash.remembering.remember import remember
from memorydash.workspaces.session import session_by_id


class Command(base.Command):
    help = "Add a note that every later session here is given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", nargs="+", help="one rule or fact")
        parser.add_argument("--everywhere", action="store_true", help="add it to the notes for all projects")
        parser.add_argument(
            "--replaces", default="", metavar="WORDS", help="the note or statement that no longer holds"
        )

    def handle(self, **options: Any) -> None:
        actor, sessions = base.shell_actor(), []
        for harness in HARNESSES.values():
            if harness.shell_variable in os.environ:
                with suppress(NotFound):
                    sessions.append(session_by_id(os.environ[harness.shell_variable], [Home.of(harness.name)]))
        # A harness that was started from another's shell inherits its variable, and has the fresher log.
        session = max(sessions, key=lambda one: one.log_path.stat().st_mtime if one.log_path else 0, default=None)
        # A model's notes go to its session's workspace, as with mh_remember, wherever it has gone since.
        workspace = session.workspace if session else base.workspace_here()
        text, replaces, everywhere = " ".join(options["text"]), options["replaces"], options["everywhere"]
        remembered = remember(workspace, actor, text, replaces=replaces, everywhere=everywhere, session=session)
        self.say(*str(remembered).split("\n"))
