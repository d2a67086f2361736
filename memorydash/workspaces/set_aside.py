"""The damaged copies that repairs have kept. They hold the user's text, and cannot be searched for it."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from memorydash.hub.repair import damaged_copies


def databases_folder() -> Path:
    return Path(settings.STATE_DIR, "damaged")


def damaged_databases() -> list[Path]:
    """A folder each, oldest first."""
    return sorted(databases_folder().glob("*"))


def delete_copies(copies: Iterable[Path]) -> None:
    for copy in copies:
        shutil.rmtree(copy)


def out_of_reach(hub: Path | None) -> list[str]:
    """For forgetting's list of what it cannot change."""
    message = _("The damaged copy in %s may have the text. Delete it on the home page.")
    return [message % copy for copy in (*(damaged_copies(hub) if hub else ()), *damaged_databases())]
