"""Imports a workspace's past sessions, in one commit."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from django.db import transaction
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.messages import Header
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.discovery import find_project
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.saving.outcome import outcome_of, record_outcome
from memorydash.saving.plan import Plan, commit_plans, plan_save
from memorydash.saving.reading import Reader, dialog_of
from memorydash.saving.requests import AddTurns, SessionDeleted
from memorydash.workspaces.moves import former_folders
from memorydash.workspaces.session import Session, find_session
from memorydash.workspaces.workspace import Actor, Workspace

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
    candidates = sorted(_candidates(workspace, homes, report), key=lambda found: found[0].created)
    for done, (header, home) in enumerate(candidates, 1):
        try:
            session = find_session(header.id, header.cwd, home, workspace.asked_hub, fallback=str(workspace.root))
            there = session.workspace
            if (there.root, there.hub) == (workspace.root, workspace.hub) and not there.paused:
                dialogs.append((session, dialog_of(session)))
        except (Refusal, OSError) as error:
            report.problems.append(str(error))
        progress(done, len(candidates))
    if dry_run:
        _plan(dialogs, workspace.git(), report)
        return report

    with workspace.writing() as writer:
        plans = _plan(dialogs, writer.git, report)
        commit_plans(writer, f"import: {len(report.saved)} sessions", plans)
    with transaction.atomic():
        for plan in plans:
            if plan.changes and (dialog := plan.state.dialog).messages:
                ended = datetime.fromtimestamp(dialog.messages[-1].time)
                record_outcome(plan.state.session, dialog.log, outcome_of(dialog, plan.draft, plan.saved), active=ended)
    return report


def _plan(dialogs: list[tuple[Session, Dialog]], git: Git, report: Report) -> list[Plan]:
    plans: dict[str, Plan] = {}
    reader = Reader(History(git, whole=True), saved_along=plans, is_late=True)
    for session, dialog in dialogs:
        try:
            state = reader.read(session, dialog)
            draft = state.merged()
            AddTurns().apply_to(state, draft)
            if (plan := plan_save(state, draft, git)).saved:
                plans[session.id] = plan
        except SessionDeleted:
            report.deleted += 1
        except Refusal as refusal:
            report.problems.append(str(refusal))
    report.saved = [plan.saved.id for plan in plans.values() if plan.saved and plan.changes]
    report.unchanged = len(plans) - len(report.saved)
    return list(plans.values())


def _candidates(workspace: Workspace, homes: Iterable[Home], report: Report) -> Iterator[tuple[Header, Home]]:
    """The sessions that may be this workspace's, judged by their headers alone."""
    known = set(models.Session.objects.filter(workspace__path=workspace.record.path).values_list("id", flat=True))

    roots = [workspace.root, *former_folders(workspace.root)]

    @cache
    def is_inside(cwd: str) -> bool:
        if not os.path.isabs(cwd) or "\0" in cwd:
            return False
        began_in = find_project(cwd).root
        return any(began_in.is_relative_to(root) for root in roots)

    for home in homes:
        for _id, path in home.list_logs():
            try:
                header = home.harness.read_header(path)
            except (Refusal, OSError) as error:
                if workspace.root.name in str(path.relative_to(home.path)):  # the only hint of whose log it is
                    report.problems.append(str(error))
                continue
            if not header.subagent and (header.id in known or is_inside(header.cwd)):
                yield header, home
