from typing import Any

from django.core.management.base import CommandError, CommandParser

from memorydash.forgetting.forget import forget, preview_forgetting
from memorydash.management import base


class Command(base.Command):
    help = "Remove a text from this workspace's hub, its git history, the notes and memorydash's own copies."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", nargs="+", help="a name or any other text, in any letter case")
        parser.add_argument(
            "--yes", action="count", default=0, help="do not ask; give it twice for a very short or very common text"
        )

    def handle(self, **options: Any) -> None:
        actor, workspace = base.shell_actor(), base.workspace_here()
        preview = preview_forgetting(workspace, actor, " ".join(options["text"]))
        for place in preview.places:
            self.say(place.label, *(f"  {before}«{text}»{after}" for before, text, after in place.occurrences))
        self.say(preview.summary)
        limits = ["Out of reach:", *(f"- {limit}" for limit in preview.limits)]
        if not options["yes"]:
            self.say(*limits)
            self._confirm("Replace it with [forgotten] everywhere, git history included? This cannot be undone.", 1)
        if preview.warning and options["yes"] < 2:
            self._confirm(f"{preview.warning} Forget it all the same?", 2)
        forget(workspace, actor, preview.text)
        self.say("Forgotten.", *limits)

    def _confirm(self, question: str, number: int) -> None:
        self.stdout.write(f"{question} [y/N] ", ending="")
        self.stdout.flush()
        try:
            answer = input()
        except EOFError:
            raise CommandError(f"Nothing was changed. With no terminal, add{' --yes' * number}.") from None
        if answer.strip().lower() not in ("y", "yes"):
            raise CommandError("Nothing was changed.")
