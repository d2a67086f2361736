"""Tells a tab that its hub needs Repair. Finding out reads the whole history, so it is done only after a failure."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.hub.git import GitError
from memorydash.saving.repairing import hub_trouble
from memorydash.workspaces.workspace import Workspace

_damaged: set[Path] = set()  # the workspaces in which the last check found damage


class Damaged(Refusal):
    def __init__(self) -> None:
        super().__init__(_("Git's data in this hub is damaged. Press Repair on Home, then try again."), 503)


def was_damaged(workspace: Workspace) -> bool:
    return workspace.root in _damaged


def damage_in(workspace: Workspace) -> str:
    """A sentence about it, or "" for a sound hub. Only Home quotes git's output."""
    trouble = None
    with suppress(Refusal), storage_errors_as_refusals():  # the failure that led here is then shown as it is
        trouble = hub_trouble(workspace)
    if not trouble:
        _damaged.discard(workspace.root)
        return ""
    _damaged.add(workspace.root)
    return _("Git's data in this hub is damaged, so saves may fail.") if workspace.hub else trouble.message


@contextmanager
def naming_damage(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        if damage_in(workspace):
            raise Damaged from error
        raise
