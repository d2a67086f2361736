"""Imports a workspace's past sessions, in one commit."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.pairing import Dialog
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.saving.outcome import outcome_of, record_outcome
from memorydash.saving.plan import Plan, commit_plans, plan_save
from memorydash.saving.reading import dialog_of, read_saved
from memorydash.saving.requests import AddTurns, SessionDeleted
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor, Workspace, find_workspace

type Progress = Callable[[int, int], None]


@dataclass
class Report:
    saved: list[str] = field(default_factory=list)  # as checkpoint/file
    unchanged: int = 0
    deleted: int = 0
    problems: list[str] = field(default_factory=list)

    def in_words(self, *, dry_run: bool = False) -> str:
        counts = {"saved": len(self.saved), "unchanged": self.unchanged, "deleted": self.deleted}
        if dry_run:
            return _("Would save: %(saved)s. Already saved: %(unchanged)s. Deleted earlier: %(deleted)s.") % counts
        return _("Saved: %(saved)s. Already saved: %(unchanged)s. Deleted earlier, and left so: %(deleted)s.") % counts


def import_sessions(workspace: Workspace, homes: Iterable[Home], *, dry_run: bool, progress: Progress) -> Report:
    workspace.require_may_write(Actor.AUTOMATIC)
    workspace.catalog().named(None)
    report, dialogs = Report(), []
    sessions = sorted(_sessions_of(workspace, homes, report), key=lambda found: found[0])
    for done, (_created, session) in enumerate(sessions, 1):
        try:
            dialogs.append((session, dialog_of(session)))
        except (Refusal, OSError) as error:
            report.problems.append(str(error))
        progress(done, len(sessions))
    if dry_run:
        _plan(dialogs, workspace.git(), report)
        return report

    with workspace.writing() as writer:
        plans = _plan(dialogs, writer.git, report)
        commit_plans(writer, f"import: {len(report.saved)} sessions", plans)
    with transaction.atomic():
        for plan in plans:
            if plan.changes and (dialog := plan.state.dialog).exchanges:
                ended = datetime.fromtimestamp(dialog.exchanges[-1].last.time)
                record_outcome(plan.state.session, dialog, outcome_of(dialog, plan.draft, plan.saved), active=ended)
    return report


def _plan(dialogs: list[tuple[Session, Dialog]], git: Git, report: Report) -> list[Plan]:
    history = History(git, whole=True)
    plans: dict[str, Plan] = {}
    for session, dialog in dialogs:
        try:
            state = read_saved(session, dialog, history, saved_along=plans)
            draft = state.merged()
            AddTurns().apply(state, draft)
            if (plan := plan_save(state, draft, git)).saved:
                plans[session.id] = plan
        except SessionDeleted:
            report.deleted += 1
        except Refusal as refusal:
            report.problems.append(str(refusal))
    report.saved = [plan.saved.id for plan in plans.values() if plan.saved and plan.changes]
    report.unchanged = len(plans) - len(report.saved)
    return list(plans.values())


def _sessions_of(workspace: Workspace, homes: Iterable[Home], report: Report) -> Iterator[tuple[float, Session]]:
    """Each with the time it was created."""
    known = dict(models.Session.objects.filter(workspace__path=workspace.record.path).values_list("id", "cwd"))

    @cache
    def workspace_at(cwd: str, known_here: bool) -> Workspace | None:
        inside = known_here or Path(os.path.realpath(cwd)).is_relative_to(workspace.root)
        if not os.path.isabs(cwd) or not (inside or os.path.isdir(cwd)):
            return None
        there = find_workspace(cwd if os.path.isdir(cwd) else str(workspace.root), workspace.home, workspace.asked_hub)
        return there if there.root == workspace.root and there.hub == workspace.hub and not there.paused else None

    for home in homes:
        for _id, path in home.list_logs():
            try:
                header = home.harness.read_header(path)
            except (Refusal, OSError) as error:
                if workspace.root.name in str(path.relative_to(home.path)):  # the only hint of whose log it is
                    report.problems.append(str(error))
                continue
            cwd = known.get(header.id, header.cwd)
            if not header.subagent and (there := workspace_at(cwd, header.id in known)):
                yield header.created, Session(header.id, home, cwd, there, path)
