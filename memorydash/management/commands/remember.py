import os
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from memorydash.errors import NotFound
from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.management import base
from memorydash.management.commands.search import CONTROL_CHARACTERS
from memorydash.remembering.remember import remember
from memorydash.workspaces.session import session_by_id
from memorydash.workspaces.workspace import Actor, find_workspace


class Command(base.Command):
    help = "Add a note that every later session here is given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", nargs="+", help="one rule or fact")
        parser.add_argument("--everywhere", action="store_true", help="add it to the notes for all projects")
        parser.add_argument(
            "--replaces", default="", metavar="WORDS", help="the note or statement that no longer holds"
        )

    def handle(self, **options: Any) -> None:
        actor, sessions = Actor.PERSON, []
        for harness in HARNESSES.values():
            if harness.shell_variable in os.environ:
                actor = Actor.MODEL
                with suppress(NotFound):
                    sessions.append(session_by_id(os.environ[harness.shell_variable], [Home.of(harness.name)]))
        # A harness that was started from another's shell inherits its variable, and has the fresher log.
        session = max(sessions, key=lambda one: one.log_path.stat().st_mtime if one.log_path else 0, default=None)
        # A model's notes go to its session's workspace, as with mh_remember, wherever it has gone since.
        hub = os.environ.get("MH_HUB", "")
        workspace = session.workspace if session else find_workspace(os.getcwd(), Home.of(), hub)
        text, replaces, everywhere = " ".join(options["text"]), options["replaces"], options["everywhere"]
        remembered = remember(workspace, actor, text, replaces=replaces, everywhere=everywhere, session=session)
        self.stdout.write("\n".join(line.translate(CONTROL_CHARACTERS) for line in str(remembered).split("\n")))
