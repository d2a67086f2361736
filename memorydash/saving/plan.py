"""The last two steps of a save: plan the changes that bring the hub up to a draft, and commit them."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memorydash.curation.draft import Draft
from memorydash.curation.titles import offer_digest, title_of
from memorydash.dialog.marks import Mark, Progress, read_progress
from memorydash.files import decode, write_together
from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.hub.document import render, without_stale_title
from memorydash.hub.git import Git
from memorydash.hub.ledger import Ledger, digest, read_ledger, write_ledger
from memorydash.hub.naming import escape_id, file_name
from memorydash.hub.structure import skip_list
from memorydash.hub.sync import is_published
from memorydash.hub.writer import Change, Writer
from memorydash.saving.forgotten import redacted_text
from memorydash.saving.marking import marks_of_removals
from memorydash.saving.state import SavedState


@dataclass(frozen=True)
class Plan:
    state: SavedState
    draft: Draft
    saved: SavedSession | None  # where the file will be
    changes: list[Change]
    uncommitted: list[Path]  # to commit as they are
    ledger: Ledger


def plan_save(state: SavedState, draft: Draft, git: Git, chosen: Checkpoint | None = None) -> Plan:
    """`chosen` is the checkpoint where someone has now decided that the session belongs."""
    hub, old, ledger = state.catalog.hub, state.saved, draft.recorded_in(state.ledger)
    # A file whose every exchange is left out stays, since it holds the session's place and skip.
    if draft.is_empty and not old:
        return Plan(state, draft, None, marks_of_removals(state, draft, Mark()), [], ledger)

    data, source = state.data, state.on_disk.source
    title = title_of(state.dialog, draft)
    is_written = state.is_ours and len(state.copies) == 1 and draft.says_the_same_as(state.on_disk)
    if not is_written or not _has_right_title(state, title):
        source, name = draft.progress.written(state.session.home.harness.name), escape_id(state.session.id)
        document = replace(
            draft.document(), source=source, session_id=name, given_title=title, branch=_branch(state, draft)
        )
        data = render(document).encode()
    checkpoint = chosen or (old.checkpoint if old else state.catalog.named(None))
    new = SavedSession(checkpoint, _file_name(state, draft, git))
    path, origin = Path(new.path), Path(old.path) if old and old.path != new.path else None
    changes = [Change(path, data, state.data, origin)] if data != state.data or origin else []
    changes += [Change(Path(copy.path), None, before) for copy, before in state.copies.items() if copy != old]
    in_file = read_progress(source) or Progress()
    changes += marks_of_removals(state, draft, in_file.reached)

    relative = str(path.relative_to(hub))
    is_committed = (relative, digest(data)) == (ledger.path, ledger.digest)
    uncommitted = [] if is_committed else [path, *([hub / ledger.path] if ledger.path else [])]
    ledger = ledger.updated(
        source=max(in_file, draft.progress).written(state.session.home.harness.name),
        titled=offer_digest(state.dialog, draft),
        path=relative,
        digest=digest(data),
        log_size=state.dialog.log.size if _has_seen_all(draft) else 0,
        masked=state.dialog.rules.mask_secrets,
        placed_in=checkpoint.created if state.placed_automatically and not chosen else "",
    )
    return Plan(state, draft, new, changes, uncommitted, ledger)


def commit_plans(
    writer: Writer, message: str, plans: Sequence[Plan], once_in_place: Callable[[], object] = lambda: None
) -> None:
    for state in (plan.state for plan in plans):
        state.session.stay_here()
        if state.saved and state.has_uncommitted_edit:  # so that git can tell the person's words from ours
            writer.commit(f"curate: edit {state.saved.file}", [], also=[Path(state.saved.path)])
    changes = [change for plan in plans for change in plan.changes]
    uncommitted = [path for plan in plans for path in plan.uncommitted]
    if changes or uncommitted:
        writer.commit(message, _keeping_skips(plans, changes), also=uncommitted, once_in_place=once_in_place)
    writes = []
    for plan in plans:
        key, modified = plan.state.session.key, os.path.getmtime(plan.saved.path) if plan.saved else 0
        if (ledger := plan.ledger.updated(modified=modified)) != read_ledger(writer.hub, key):
            writes.append(partial(write_ledger, writer.hub, key, ledger))
    write_together(writes)


def _has_seen_all(draft: Draft) -> bool:
    return all(draft.seen.get(one.id, -1) >= len(one.answers) for one in draft.logged)


def _branch(state: SavedState, draft: Draft) -> str:
    """Where the latest work was done. A save that adds nothing, or that comes late, must not take today's branch."""
    known = state.evidence.document.branch
    if draft.progress <= (state.evidence.progress or Progress()):
        return known
    ended = state.dialog.messages[-1].time
    branch = state.dialog.hide(state.session.branch(ended if state.is_late else None, state.dialog.log))
    return redacted_text(state.dialog, branch) or known


def _has_right_title(state: SavedState, title: str) -> bool:
    if title or state.on_disk.given_title:
        return title == state.on_disk.given_title
    # Parsing hides a title whose first question was deleted, but the file would still have it.
    return not state.revisions or without_stale_title(text := decode(state.data or b"")) == text


def _keeping_skips(plans: Sequence[Plan], changes: list[Change]) -> list[Change]:
    """mh skips by name. Both names are listed during a rename, so the session is skipped at every instant."""
    catalog = plans[0].state.catalog
    renames = {p.state.saved.id: p.saved.id for p in plans if p.state.saved and p.saved and p.saved != p.state.saved}
    skipped = {old: new for old, new in renames.items() if old in catalog.skips or "skip.toml" in catalog.broken}
    if not skipped:
        return changes
    both = catalog.skips.union(skipped.values())
    before, after = skip_list(catalog, both), skip_list(catalog, both.difference(skipped))
    return [before, *changes, replace(after, before=before.data)]


def _file_name(state: SavedState, draft: Draft, git: Git) -> str:
    """Names decide load order, so the stamp follows the dialog. But editors, the map, skips and other
    clones know the file by its name, so it changes only on a new day or to overtake another session."""
    old, catalog = state.saved, state.catalog
    kept = (one.last.time for one in draft.logged if one.id in draft.seen and one.id not in draft.left_out)
    name = file_name(state.session.key, max(kept, default=0) or time.time())
    if not old or not state.is_ours:
        return name
    may_be_skipped = old.id in catalog.skips or "skip.toml" in catalog.broken
    if name <= old.file or may_be_skipped or draft.says_the_same_as(state.on_disk):
        return old.file
    matters = name[:10] != old.date or any(checkpoint.has_between(old.file, name) for checkpoint in catalog.checkpoints)
    return name if matters and not is_published(git, old.path) else old.file
