"""Imports that run behind a page, which asks how far they are.

Each has a process of its own, since it holds every dialog at once and Python would keep much of that memory.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.hub.packing import note_written
from memorydash.parallel import Send, in_other_processes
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

type AfterImport = Callable[[Workspace], None]


def start_with_history(workspace_id: int, then: AfterImport) -> None:
    """Gives the workspace a hub of its own, unless it has one, and imports into that."""
    workspace = workspace_by_id(workspace_id)
    if not workspace.hub or workspace.needs_consent:
        create_hub(workspace, None)
    start_import(workspace_by_id(workspace_id), then)


def start_import(workspace: Workspace, then: AfterImport) -> None:
    """`then` is called if something was saved, whether or not a page still asks."""
    job, work = Job(), partial(_import, workspace.record.pk, translation.get_language())
    failed = _("The import failed. See server.log in the state folder.")

    def run() -> None:
        try:
            with in_other_processes([work], vars(job).update, with_django=True) as finish:
                finish()
            if job.report and job.report.saved:
                note_written(workspace.require_hub())
                then(workspace)
        finally:
            job.error = job.error or ("" if job.report else failed)
            job.ended, job.running = datetime.now(), False
            connection.close()

    with _lock:
        if not ((last := jobs.get(workspace.record.pk)) and last.running):
            jobs[workspace.record.pk] = job
            threading.Thread(target=run, name="import").start()


def _import(workspace_id: int, language: str | None, send: Send[dict[str, object]]) -> None:
    """Sends the job's fields as they change."""

    def progress(done: int, total: int) -> None:
        send({"done": done, "total": total})

    try:
        with translation.override(language), storage_errors_as_refusals():
            report = import_sessions(workspace_by_id(workspace_id), known_homes(), dry_run=False, progress=progress)
        send({"report": report})
    except Refusal as refusal:
        send({"error": str(refusal)})
