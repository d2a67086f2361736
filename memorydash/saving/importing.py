"""Imports a workspace's past sessions, in one commit."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from memorydash.dialog.cleaning import Dialog, Rules
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.catalog import Catalog
from memorydash.hub.contents import read_bytes
from memorydash.hub.discovery import find_project
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.hub.ledger import ledger_keys, read_ledger
from memorydash.hub.naming import session_key
from memorydash.saving.outcome import outcome_of
from memorydash.saving.plan import Plan, commit_plans, plan_save
from memorydash.saving.read_ahead import PastLog, read_ahead
from memorydash.saving.reading import Reader, dialog_of, rules_of
from memorydash.saving.recording import Known, known_sessions, record_outcome
from memorydash.saving.requests import AddTurns, SessionDeleted
from memorydash.workspaces.moves import former_folders
from memorydash.workspaces.session import Session, find_session
from memorydash.workspaces.workspace import Actor, Workspace, find_workspace

READING, PLANNING, WRITING = 7, 1, 2  # the usual share of an import's time that each step takes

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


def import_sessions(
    workspace: Workspace,
    homes: Iterable[Home],
    *,
    dry_run: bool,
    progress: Progress,
    once_in_place: Callable[[], object] = lambda: None,
) -> Report:
    """`once_in_place` is called when the files can be read, which is well before they are committed and recorded."""
    workspace.require_may_write(Actor.AUTOMATIC)
    workspace.catalog().named(None)
    report, dialogs = Report(), dict[str, tuple[Session, Dialog]]()
    if not dry_run:
        workspace.stored_record()  # now, or each session would look for it
    roots = [workspace.root, *map(Path, former_folders(workspace.root))]
    candidates = sorted(_candidates(workspace, roots, homes, report), key=lambda log: log.header.created)
    steps = (READING + PLANNING + WRITING) * len(candidates)
    for done, (_path, header, home, _size) in enumerate(read_ahead(candidates, _rules_by_header(workspace, roots)), 1):
        try:
            folder = _nearest_folder(header.cwd, roots)
            session = find_session(header.id, header.cwd, home, workspace.asked_hub, fallback=folder)
            there = session.workspace
            if (there.root, there.hub) == (workspace.root, workspace.hub) and not there.paused:
                dialog, other = dialog_of(session), dialogs.get(session.id)
                if not other or len(dialog.messages) > len(other[1].messages):  # a copied home has it too
                    dialogs[session.id] = session, dialog
        except (Refusal, OSError) as error:
            report.problems.append(str(error))
        progress(READING * done, steps)

    def planned(done: int) -> None:
        progress(READING * len(candidates) + PLANNING * done, steps)

    if dry_run:
        _plan(dialogs.values(), workspace.git(), report, planned)
        return report

    with workspace.writing() as writer:
        plans = _plan(dialogs.values(), writer.git, report, planned)
        commit_plans(writer, f"import: {len(report.saved)} sessions", plans, once_in_place)
    _record(plans)
    return report


@transaction.atomic
def _record(plans: list[Plan]) -> None:
    """Also what an import that was cut short has left unrecorded. A save of more of the log is never overwritten."""
    known = known_sessions()
    for plan in plans:
        session, dialog = plan.state.session, plan.state.dialog
        before, size = known.get(session.id, Known()), dialog.log.size
        if dialog.messages and (before.saved_size <= size if plan.changes else before.saved_size < size):
            active = max(before.active, datetime.fromtimestamp(dialog.messages[-1].time))
            record_outcome(session, dialog.log, outcome_of(dialog, plan.draft, plan.saved), active=active)


def _plan(
    dialogs: Iterable[tuple[Session, Dialog]], git: Git, report: Report, planned: Callable[[int], None]
) -> list[Plan]:
    plans: dict[str, Plan] = {}
    reader = Reader(History(git, whole=True), saved_along=plans, is_late=True)
    for done, (session, dialog) in enumerate(dialogs, 1):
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
        planned(done)
    report.saved = [plan.saved.id for plan in plans.values() if plan.saved and plan.changes]
    report.unchanged += len(plans) - len(report.saved)
    return list(plans.values())


def _rules_by_header(workspace: Workspace, roots: list[Path]) -> Callable[[PastLog], Rules | None]:
    @cache
    def rules_in(cwd: str, home: Home) -> Rules | None:
        with suppress(Refusal, OSError):
            there = find_workspace(_nearest_folder(cwd, roots), home, workspace.asked_hub)
            return rules_of(Session("", home, cwd, there, None))
        return None

    return lambda log: rules_in(log.header.cwd, log.home)


def _nearest_folder(cwd: str, roots: list[Path]) -> str:
    """The nearest existing folder to a `cwd` that was removed or moved. It may be a nested repository's."""
    now = next((roots[0] / Path(cwd).relative_to(root) for root in roots if Path(cwd).is_relative_to(root)), roots[0])
    return str(next(filter(os.path.isdir, (now, *now.parents))))


def _candidates(workspace: Workspace, roots: list[Path], homes: Iterable[Home], report: Report) -> Iterator[PastLog]:
    """The sessions that may be this workspace's, judged by their headers alone, and may have something new."""
    catalog, known = workspace.catalog(), known_sessions()
    in_hub = set(ledger_keys(catalog.hub))  # some may have been moved here from where they began

    @cache
    def is_inside(cwd: str) -> bool:
        if not os.path.isabs(cwd) or "\0" in cwd:
            return False
        began_in = find_project(cwd).root
        return any(began_in.is_relative_to(root) for root in roots)

    for home in homes:
        for _id, path in home.list_logs():
            try:
                header, size = home.harness.read_header(path), os.path.getsize(path)
            except (Refusal, OSError) as error:
                if workspace.root.name in str(path.relative_to(home.path)):  # the only hint of whose log it is
                    report.problems.append(str(error))
                continue
            key, parent_key = (session_key(name, home.harness.name) for name in (header.id, header.parent))
            before = known.get(header.id, Known())
            is_own = before.workspace == workspace.record.path or is_inside(header.cwd)
            if header.subagent or not (is_own or key in in_hub or parent_key in in_hub):
                continue
            is_unrecorded = is_own and before.saved_size < size
            if is_unrecorded or not _is_saved_whole(catalog, key, size, masked=workspace.settings.mask_secrets):
                yield PastLog(path, header, home, size)
            elif is_own:
                report.unchanged += 1


def _is_saved_whole(catalog: Catalog, key: str, log_size: int, *, masked: bool) -> bool:
    """Whether the log, its file and the masking are all as they were at the last save."""
    with suppress(Refusal, OSError):  # reading the session will say why
        ledger = read_ledger(catalog.hub, key)
        if (ledger.log_size, ledger.masked) == (log_size, masked) and (saved := catalog.with_key(key)):
            is_only_copy = len(saved.checkpoint.files_with_key(key)) == 1
            return is_only_copy and ledger.is_untouched(saved.path, read_bytes(catalog.hub, saved))
    return False
