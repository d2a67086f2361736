import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from memorydash import models
from memorydash.errors import Refusal
from memorydash.giving.searching import Query, search
from memorydash.management import base
from memorydash.search.queries import Result
from memorydash.tools.search import NOTHING_FOUND, result_lines
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.workspace import Actor, Workspace


class Command(base.Command):
    help = "Search this workspace's saved sessions and notes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="*", help="words, a question, an identifier or a path")
        parser.add_argument("--file", default="", help="only changes to this file, newest first")
        parser.add_argument("--branch", default="", help="only sessions on this git branch")
        parser.add_argument("--since", default="", metavar="DATE", help="only sessions from this day on, as 2026-03-14")
        parser.add_argument("--until", default="", metavar="DATE", help="only sessions up to this day")
        parser.add_argument("--limit", type=positive, default=10, help="sessions for each workspace")
        parser.add_argument("--json", action="store_true", help="print the results as a JSON list")
        parser.add_argument("--all", action="store_true", help="search every workspace")

    def handle(self, **options: Any) -> None:
        query = Query(" ".join(options["query"]), *(options[name] for name in ("file", "branch", "since", "until")))
        if query.is_empty:
            raise CommandError("Give some words to search for, or --file.")
        actor = base.shell_actor()
        if actor is Actor.MODEL and options["all"]:
            raise CommandError("--all is for a person's own terminal. In a session, use mh_search.")
        here = [] if options["all"] else [base.workspace_here()]
        found = [(one, search(one, actor, query, options["limit"])) for one in here or self._every_workspace()]
        if options["json"]:
            rows = [_as_json(workspace, result) for workspace, results in found for result in results]
            self.stdout.write(json.dumps(rows, indent=1))
            return
        lines = []
        for workspace, results in found:
            lines += [f"{workspace.record.path}:"] if options["all"] and results else []
            lines += result_lines(results)
        self.say(*(lines or [NOTHING_FOUND]))

    def _every_workspace(self) -> list[Workspace]:
        """One for each hub."""
        by_hub = {}
        for record in models.Workspace.objects.order_by("-path"):
            try:
                workspace = workspace_by_id(record.pk)
                by_hub[workspace.hub] = workspace
            except Refusal as refusal:
                self.stderr.write(str(refusal))
        return [workspace for hub, workspace in reversed(by_hub.items()) if hub]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _as_json(workspace: Workspace, result: Result) -> dict[str, object]:
    facts = {name: getattr(result, name) for name in ("id", "title", "date", "branch", "tokens", "skipped")}
    passages = [{"exchange": excerpt.number, "text": str(excerpt)} for excerpt in result.excerpts]
    return {"workspace": workspace.record.path, **facts, "passages": passages}
