"""Imports that run behind a page, which asks how far they are."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.saving.importing import Report, import_sessions
from memorydash.saving.setting_up import create_hub
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.workspace import Workspace


@dataclass
class Job:
    done: int = 0
    total: int = 0
    running: bool = True
    report: Report | None = None
    error: str = ""
    ended: datetime | None = None

    @property
    def percent(self) -> int | None:
        """None before the work has been counted, and during what follows its last step."""
        return 100 * self.done // self.total if self.done < self.total else None


jobs: dict[int, Job] = {}  # the last of each workspace
_lock = threading.Lock()
logger = logging.getLogger(__name__)

type AfterImport = Callable[[Workspace], None]


def start_with_history(workspace_id: int, then: AfterImport) -> None:
    """Gives the workspace a hub of its own, unless it has one, and imports into that."""
    workspace = workspace_by_id(workspace_id)
    if not workspace.hub or workspace.needs_consent:
        create_hub(workspace, None)
    start_import(workspace_by_id(workspace_id), then)


def start_import(workspace: Workspace, then: AfterImport) -> None:
    """`then` is called if something was saved, whether or not a page still asks."""
    job, homes, language = Job(), known_homes(), translation.get_language()
    failed = _("The import failed. See server.log in the state folder.")

    def progress(done: int, total: int) -> None:
        job.done, job.total = done, total

    def run() -> None:
        try:
            with translation.override(language), storage_errors_as_refusals():
                job.report = import_sessions(workspace, homes, dry_run=False, progress=progress)
            if job.report.saved:
                then(workspace)
        except Refusal as refusal:
            job.error = str(refusal)
        except Exception:
            logger.exception("An import failed")
            job.error = failed
        finally:
            job.ended, job.running = datetime.now(), False
            connection.close()

    with _lock:
        if not ((last := jobs.get(workspace.record.pk)) and last.running):
            jobs[workspace.record.pk] = job
            threading.Thread(target=run, name="import").start()
