from typing import Any

from memorydash.management import base
from memorydash.workspaces.pausing import pause


class Command(base.Command):
    help = "Stop memory for this workspace: sessions are given nothing, and what is said is never saved."

    def handle(self, **options: Any) -> None:
        pause(workspace := base.workspace_here())
        self.say(f"Memory is paused for {workspace.record.path}. `memorydash resume` ends the pause.")
