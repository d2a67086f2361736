"""Where a workspace's marks of forgotten texts are: in its hub, or in the state folder while it has none."""

import hashlib
from pathlib import Path

from django.conf import settings

from memorydash.dialog.forgotten import Forgotten
from memorydash.files import write_atomically
from memorydash.hub.forgotten import TextMark, read_marks
from memorydash.workspaces.workspace import Workspace


def forgotten_in(workspace: Workspace) -> Forgotten:
    """What was forgotten before there was a hub stays out of it too."""
    return Forgotten.of([*read_marks(_without_hub(workspace)), *(read_marks(workspace.hub) if workspace.hub else ())])


def own_marks(workspace: Workspace) -> list[TextMark]:
    """The marks in the place where a new one would be stored."""
    return read_marks(workspace.hub or _without_hub(workspace))


def keep_without_hub(workspace: Workspace, mark: TextMark) -> None:
    path = _without_hub(workspace) / mark.path
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, mark.as_bytes(), mode=0o600)


def _without_hub(workspace: Workspace) -> Path:
    return Path(settings.STATE_DIR, "projects", hashlib.sha256(bytes(workspace.root)).hexdigest()[:24])
