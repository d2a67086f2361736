from typing import Any

from memorydash.management import base
from memorydash.workspaces.pausing import resume


class Command(base.Command):
    help = "End this workspace's pause. What was said meanwhile stays unsaved."

    def handle(self, **options: Any) -> None:
        workspace = base.workspace_here()
        workspace.require_may_read(base.shell_actor())  # or a model could lift the pause that binds it
        resume(workspace)
        self.say(f"Memory {'is on again' if workspace.paused else 'was not paused'} for {workspace.record.path}.")
