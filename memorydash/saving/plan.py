"""The last two steps of a save: plan the changes that bring the hub up to a draft, and commit them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memorydash.curation.draft import Draft
from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.hub.document import render
from memorydash.hub.git import Git
from memorydash.hub.ledger import Ledger, write_ledger
from memorydash.hub.naming import escape_id, file_name
from memorydash.hub.structure import skip_list
from memorydash.hub.sync import is_published
from memorydash.hub.writer import Change, Writer
from memorydash.saving.reading import SavedState, digest

VERSIONS_REMEMBERED = 200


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
        return Plan(state, draft, None, [], [], ledger)

    data, source = state.data, state.document.source
    if not state.is_ours or not state.holds(draft) or len(state.copies) > 1:
        source = draft.mark.written(state.session.home.harness.name)
        data = render(draft.document(source, escape_id(state.session.id))).encode()
    checkpoint = chosen or (old.checkpoint if old else state.catalog.named(None))
    new = SavedSession(checkpoint, _file_name(state, draft, git))
    path, origin = Path(new.path), Path(old.path) if old and old.path != new.path else None
    changes = [Change(path, data, state.data, origin)] if data != state.data or origin else []
    changes += [Change(Path(copy.path), None, before) for copy, before in state.copies.items() if copy != old]

    relative = str(path.relative_to(hub))
    is_committed = (relative, digest(data)) == (ledger.path, ledger.digest)
    uncommitted = [] if is_committed else [path, *([hub / ledger.path] if ledger.path else [])]
    replaced = [*ledger.replaced, digest(state.data)] if data != state.data else ledger.replaced
    written = {
        "source": source,
        "path": relative,
        "digest": digest(data),
        "replaced": replaced[-VERSIONS_REMEMBERED:],
        "placed_in": checkpoint.created if state.placed_automatically and not chosen else "",
    }
    return Plan(state, draft, new, changes, uncommitted, ledger.model_copy(update=written))


def commit_plans(writer: Writer, message: str, plans: Sequence[Plan]) -> None:
    changes = [change for plan in plans for change in plan.changes]
    uncommitted = [path for plan in plans for path in plan.uncommitted]
    if changes or uncommitted:
        writer.commit(message, _keeping_skips(plans, changes), also=uncommitted)
    for plan in plans:
        if plan.ledger != plan.state.ledger:
            write_ledger(writer.hub, plan.state.session.key, plan.ledger)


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
    if name <= old.file or state.holds(draft) or old.id in catalog.skips or "skip.toml" in catalog.broken:
        return old.file
    matters = name[:10] != old.date or any(checkpoint.has_between(old.file, name) for checkpoint in catalog.checkpoints)
    return name if matters and not is_published(git, old.path) else old.file
