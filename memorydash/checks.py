"""The doctor's examinations, as Django system checks. Each problem comes with its remedy.

A finding's `obj` is the workspace or harness home that it is about, and its `id` names Home's button for it."""

import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Info, Warning
from django.core.checks.registry import CheckRegistry
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.errors import FolderGone, Refusal, storage_errors_as_refusals
from memorydash.giving.notes import notes_part
from memorydash.harnesses.registry import Home
from memorydash.hub.git import version_in
from memorydash.hub.repair import damaged_copies
from memorydash.saving.repairing import hub_trouble
from memorydash.server.connections import connected_homes, current_offer, installed_homes, rivals_of
from memorydash.server.control import a_server
from memorydash.server.state import prepare_state
from memorydash.wordings import in_readers_language
from memorydash.workspaces.records import workspace_of
from memorydash.workspaces.set_aside import damaged_databases
from memorydash.workspaces.workspace import Workspace

type Findings = Iterator[CheckMessage]

OLDEST_GIT, OLDEST_GIT_FOR_SYNC = (2, 32), (2, 38)
FIRST_STEP = "first-step"  # which Home explains by itself
PARTS = ("machine", "harness", "hubs", "hook")
# A registry of their own: they are about this machine, not the project that `manage.py check` examines.
registry = CheckRegistry()


def examine() -> list[CheckMessage]:
    return [finding for tag in PARTS for finding in registry.run_checks(tags=[tag])]


def examination(tag: str) -> Callable[[Callable[[], Findings]], None]:
    def register(function: Callable[[], Findings]) -> None:
        @registry.register(tag)
        def check(**_options: Any) -> list[CheckMessage]:
            findings: list[CheckMessage] = []
            try:
                with storage_errors_as_refusals():
                    for finding in function():
                        findings.append(finding)
            except Refusal as refusal:
                findings.append(_to_mend(refusal))
            return findings

    return register


def _to_mend(problem: Refusal | str, record: models.Workspace | None = None, id: str | None = None) -> Error:
    """For a problem whose own words give the remedy."""
    return Error(str(problem), _("Mend that, then check again."), record, id)


@examination("machine")
def _machine() -> Findings:
    if not shutil.which("git"):
        yield Error(_("git is not installed."), _("Install git 2.38 or later."))
    else:
        output = subprocess.run(["git", "--version"], capture_output=True, text=True, timeout=20).stdout.strip()
        version = version_in(output)
        if version >= OLDEST_GIT_FOR_SYNC:
            yield Info(output)
        else:
            yield (Warning if version >= OLDEST_GIT else Error)(output, _("Install git 2.38 or later."))

    with closing(sqlite3.connect(":memory:")) as db:
        has_fts5 = ("ENABLE_FTS5",) in db.execute("PRAGMA compile_options")
    if has_fts5:
        yield Info(_("SQLite %s, with FTS5.") % sqlite3.sqlite_version)
    else:
        yield Error(_("This Python's SQLite lacks FTS5."), _("Install memorydash with another build of Python."))

    folder = settings.STATE_DIR
    if folder.exists() and folder.stat().st_mode & 0o077:
        yield Error(_("Other users could read %s.") % folder, _("It is now private again (chmod 700)."))
    prepare_state()
    yield Info(_("The state folder is %s.") % folder)
    for copy in damaged_databases():
        message = _(
            "memorydash's database was damaged and has been rebuilt. Hubs, notes and pauses are not affected, "
            "but the lists of sessions and of what they were given may have gaps. The damaged one is in %s."
        )
        yield Warning(message % copy, _("Look over Settings, then delete the copy."), id="database-copy")


@examination("harness")
def _harness() -> Findings:
    connected, installed = connected_homes(), installed_homes()
    if not connected and not installed:
        remedy = _("Install DeepSeek Harness, Claude Code or Codex, then run `memorydash connect`.")
        yield Warning(_("No harness was found."), remedy, id=FIRST_STEP)
    for home in (home for home in installed if home not in connected):
        message = _("%(name)s at %(home)s is not connected.") % {"name": home.harness.label, "home": home}
        # Beside one that is connected, it may well be by choice.
        remedy = _("Run `memorydash connect %s`.") % home.harness.name
        yield Info(message) if connected else Error(message, remedy, id=FIRST_STEP)
    for home in connected:
        try:
            yield from _connection(home)
        except Refusal as refusal:
            yield _to_mend(refusal)


def _connection(home: Home) -> Findings:
    if home.harness.is_up_to_date(home.path, current_offer()):
        yield Info(_("%(name)s at %(home)s is connected.") % {"name": home.harness.label, "home": home})
    else:
        remedy = _("Run `memorydash connect %s`.") % home.harness.name
        yield Error(_("The plugin in %s is out of date or damaged.") % home, remedy, home, id="connect")
    yield from (Warning(*problem) for problem in home.harness.problems(home.path))
    yield from (Error(rival.warning, rival.removal) for rival in rivals_of(home))


@examination("hubs")
def _hubs() -> Findings:
    for record in models.Workspace.objects.order_by("path"):
        try:
            with storage_errors_as_refusals():
                yield from _workspace(record)
        except FolderGone as refusal:
            remedy = _("If it was moved, say where to on the home page, or just work there. If not, remove it.")
            yield Warning(str(refusal), remedy, record, id="locate")
        except Refusal as refusal:
            yield _to_mend(refusal, record)


def _workspace(record: models.Workspace) -> Findings:
    workspace, in_tab = workspace_of(record), _("Open the workspace's page to mend it.")
    workspace.note_folder()
    yield from (Warning(notice, in_tab, record, id="notes") for notice in notes_part(workspace).notices)
    if trouble := hub_trouble(workspace):
        remedy = _("Repair rebuilds it from the files, and keeps the damaged data aside.")
        if trouble.is_removed:
            remedy = _("Put it back if you have a copy. Otherwise Repair makes a new, empty one.")
        yield Error(trouble.message, remedy, record, id="repair")
    elif workspace.hub_problem:
        yield _to_mend(workspace.hub_problem, record, id="settings")
    elif workspace.hub:
        yield from _readable_hub(workspace, record)
    else:
        yield Info(_("%s has no hub.") % record)
    for copy in damaged_copies(workspace.hub) if workspace.hub else ():
        message = _("A repair kept git's damaged data in %s.") % copy
        yield Warning(message, _("It may hold deleted text. Delete it once you miss nothing."), record, id="hub-copy")


def _readable_hub(workspace: Workspace, record: models.Workspace) -> Findings:
    catalog = workspace.catalog()
    problems = [_to_mend(notice, record) for notice in catalog.notices]
    if not catalog.current:
        problems.append(Error(catalog.why_no(None), _("Open the workspace's page to mend it."), record, id="page"))
    if stuck := record.sessions.filter(state=models.SaveState.PENDING).exclude(detail="").first():
        message = _("A save is pending. %s") % in_readers_language(stuck.detail)
        problems.append(Error(message, _("It is tried again at the next turn."), record, id="retry"))
    yield from problems
    if not problems:
        yield Info(_("%(hub)s is sound. Sessions: %(count)s.") % {"hub": catalog.hub, "count": catalog.total})


@examination("hook")
def _hook() -> Findings:
    with a_server() as server:
        began = time.monotonic()
        # As a subagent, which leaves no record.
        server.call("/hooks/session-start", {"session_id": "doctor", "cwd": str(settings.STATE_DIR), "subagent": True})
        yield Info(_("The session-start hook answered in %s ms.") % round((time.monotonic() - began) * 1000))
