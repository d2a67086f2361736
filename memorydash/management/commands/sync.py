from typing import Any

from memorydash.management import base, sharing
from memorydash.sharing.actions import sync
from memorydash.sharing.choices import Choices
from memorydash.sharing.progress import Progress


class Command(sharing.Command):
    help = "Bring this workspace's hub and its remote into step, without publishing deleted text."

    def share(self, options: dict[str, Any], choices: Choices, progress: Progress) -> str:
        return sync(base.workspace_here(), base.shell_actor(), choices, progress)
