from typing import Any

from django.core.management.base import CommandParser

from memorydash.harnesses.registry import Home
from memorydash.management import base
from memorydash.saving.preview import transcript
from memorydash.workspaces.homes import homes_with
from memorydash.workspaces.session import session_by_id


class Command(base.Command):
    help = "Print a session as a transcript that `mh save --transcript` accepts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("session", help="the session's id, as in its page's address")
        base.add_home_option(parser, default=False)

    def handle(self, *, session: str, dsh_home: Home | None, **_: Any) -> None:
        # A session whose folder has gone has no hub, but its log can still be exported.
        found = session_by_id(session, homes_with(dsh_home), fallback="/")
        self.stdout.write(transcript(found), ending="")
