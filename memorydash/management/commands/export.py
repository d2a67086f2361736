from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from memorydash.management import base
from memorydash.saving.preview import transcript
from memorydash.server.connections import find_session
from memorydash.workspaces.workspace import locate


class Command(base.Command):
    help = "Print a session as a transcript that `mh save --transcript` accepts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("session", help="the session's id, as in the Memory tab's address")
        base.add_home_option(parser, default=False)

    def handle(self, *, session: str, dsh_home: Path | None, **_: Any) -> None:
        caller = find_session(session, [str(dsh_home)] if dsh_home else None)
        # A session whose folder has gone has no hub, but its log can still be exported.
        self.stdout.write(transcript(locate(caller, fallback="/")), ending="")
