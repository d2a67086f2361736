"""Imports a workspace's past sessions, in one commit."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from memorydash.dialog.pairing import Dialog, read_dialog
from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import all_logs
from memorydash.harnesses.dsh.log import read_header, read_log
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.models import SaveState, Session
from memorydash.saving.outcome import title_of
from memorydash.saving.plan import Plan, carry_out, plan_save
from memorydash.saving.reading import Stored
from memorydash.workspaces.records import note_session, stored_workspace
from memorydash.workspaces.workspace import Caller, Place, locate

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


def import_sessions(place: Place, homes: Iterable[str], *, dry_run: bool, progress: Progress) -> Report:
    place.require_unpaused()
    place.require_consent()
    place.catalog().named(None)
    report = Report()
    logs = sorted(_own_logs(place, homes, report), key=lambda found: found[0])
    dialogs = []
    for done, (_created, there, path) in enumerate(logs, 1):
        try:
            dialogs.append((there, read_dialog(read_log(path), mask_secrets=there.settings.mask_secrets)))
        except (Refusal, OSError) as error:
            report.problems.append(str(error))
        progress(done, len(logs))
    if dry_run:
        _plan(place, dialogs, place.git(), report)
        return report

    with place.writing() as writer:
        plans = _plan(place, dialogs, writer.git, report)
        carry_out(writer, f"import: {len(report.saved)} dsh sessions", [plan for _there, plan in plans])
    with transaction.atomic():
        workspace = stored_workspace(place)
        for there, plan in plans:
            stored = plan.stored
            if plan.changes and stored.dialog.said:
                dialog, ended = stored.dialog, datetime.fromtimestamp(stored.dialog.said[-1].last.time)
                state = {
                    "state": SaveState.SAVED,
                    "detail": "",
                    "saved": datetime.now(),
                    "log_size": dialog.log.size,
                }
                note_session(
                    replace(there, workspace=workspace), title=title_of(dialog, stored.draft), active=ended, **state
                )
    return report


def _plan(place: Place, dialogs: list[tuple[Place, Dialog]], git: Git, report: Report) -> list[tuple[Place, Plan]]:
    catalog, history = place.catalog(), History(git)
    plans: dict[str, tuple[Place, Plan]] = {}
    for there, dialog in dialogs:
        try:
            stored = Stored(there, dialog, catalog, git, history)
            if stored.deleted:
                report.deleted += 1
                continue
            stored.withheld.also_saved = plans
            stored.draft.extend(stored.withheld)
            plan = plan_save(stored)
        except Refusal as refusal:
            report.problems.append(str(refusal))
            continue
        if plan.saved:
            plans[stored.id] = there, plan
    report.saved = [plan.saved.id for _there, plan in plans.values() if plan.saved and plan.changes]
    report.unchanged = len(plans) - len(report.saved)
    return list(plans.values())


def _own_logs(place: Place, homes: Iterable[str], report: Report) -> Iterator[tuple[float, Place, Path]]:
    known = dict(Session.objects.filter(workspace__path=place.workspace.path).values_list("id", "cwd"))

    @cache
    def place_of(cwd: str, known_here: bool) -> Place | None:
        inside = known_here or Path(os.path.realpath(cwd)).is_relative_to(place.root)
        if not os.path.isabs(cwd) or not (inside or os.path.isdir(cwd)):
            return None
        there = locate(replace(place.caller, cwd=cwd), fallback=str(place.root))
        return there if there.root == place.root and there.hub == place.hub and not there.paused else None

    for home in homes:
        for path in all_logs(home):
            try:
                header = read_header(path)
            except (Refusal, OSError) as error:
                if place.root.name in path.parents[1].name:  # all that tells whose it may be
                    report.problems.append(str(error))
                continue
            cwd = known.get(header.id, header.cwd)
            if not header.subagent and (there := place_of(cwd, header.id in known)):
                yield (
                    header.created,
                    replace(there, caller=Caller(header.id, cwd, home, place.caller.hub)),
                    path,
                )
