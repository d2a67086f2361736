"""What `sync` and `join` have in common."""

from typing import Any

from django.core.management.base import CommandError, CommandParser

from memorydash.management import base
from memorydash.sharing.choices import Choices, Conflicts, Keep
from memorydash.sharing.progress import Progress


class Command(base.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--keep", type=Keep, choices=list(Keep), help="what to keep wherever both sides changed the same thing"
        )

    def share(self, options: dict[str, Any], choices: Choices, progress: Progress) -> str:
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        try:
            self.say(self.share(options, Choices(otherwise=options["keep"]), Progress(on_stage=self.say)))
        except Conflicts as found:
            for conflict in found.conflicts:
                self.say("", conflict.subject, conflict.part)
                for side, text in (("Mine", conflict.mine), ("Theirs", conflict.theirs)):
                    lines = ("(deleted)" if text is None else text).splitlines()
                    self.say(f"  {side}:", *(f"    {line}" for line in lines))
            keep = "mine|theirs|both" if all(one.allows_both for one in found.conflicts) else "mine|theirs"
            remedy = f"Choose for each in the Sync view (`memorydash open`), or for all with `--keep {keep}`."
            raise CommandError(f"{found} {remedy}") from None
