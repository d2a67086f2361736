"""The changes that bring the hub up to date with a session's draft, and making them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memorydash.harnesses.dsh.homes import escape_id
from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.hub.document import render
from memorydash.hub.ledger import Ledger, write_ledger
from memorydash.hub.naming import file_name
from memorydash.hub.structure import skip_list
from memorydash.hub.sync import is_published
from memorydash.hub.writer import Change, Writer
from memorydash.saving.reading import Stored, digest

VERSIONS_REMEMBERED = 200


@dataclass(frozen=True)
class Plan:
    stored: Stored
    saved: SavedSession | None
    changes: list[Change]
    also: list[Path]  # to commit as they are
    ledger: Ledger


def plan_save(stored: Stored, checkpoint: Checkpoint | None = None, *, chosen: bool = False) -> Plan:
    """`checkpoint` moves the session; `chosen` says that someone has now decided where it belongs."""
    hub, draft, old = stored.catalog.hub, stored.draft, stored.saved
    ledger = draft.record_in(stored.ledger)
    # A file whose every exchange is left out stays, since it holds the session's place and skip.
    if draft.is_empty and not old:
        return Plan(stored, None, [], [], ledger)

    data, source = stored.data, stored.document.source
    if not stored.is_ours or not stored.is_current or len(stored.copies) > 1:
        document = draft.document(escape_id(stored.id))
        data, source = render(document).encode(), document.source
    home = checkpoint or (old.checkpoint if old else stored.catalog.named(None))
    new = SavedSession(home, _file_name(stored))
    path, origin = Path(new.path), Path(old.path) if old and old.path != new.path else None
    changes = [Change(path, data, stored.data, origin)] if data != stored.data or origin else []
    changes += [Change(Path(copy.path), None, before) for copy, before in stored.copies.items() if copy != old]

    relative = str(path.relative_to(hub))
    committed = (relative, digest(data)) == (ledger.path, ledger.digest)
    also = [] if committed else [path, *([hub / ledger.path] if ledger.path else [])]
    replaced = [*ledger.replaced, digest(stored.data)] if data != stored.data else ledger.replaced
    ledger = replace(
        ledger,
        source=source,
        path=relative,
        digest=digest(data),
        replaced=replaced[-VERSIONS_REMEMBERED:],
        placed_in=home.created if stored.placed_automatically and not chosen else "",
    )
    return Plan(stored, new, changes, also, ledger)


def carry_out(writer: Writer, message: str, plans: Sequence[Plan]) -> None:
    changes = [change for plan in plans for change in plan.changes]
    also = [path for plan in plans for path in plan.also]
    if changes or also:
        writer.commit(message, _keeping_skips(plans, changes), also=also)
    for plan in plans:
        if plan.ledger != plan.stored.ledger:
            write_ledger(writer.hub, plan.stored.key, plan.ledger)


def _keeping_skips(plans: Sequence[Plan], changes: list[Change]) -> list[Change]:
    """mh skips by name. Both names are listed during a rename, so the session is skipped at every instant."""
    catalog = plans[0].stored.catalog
    renames = {p.stored.saved.id: p.saved.id for p in plans if p.stored.saved and p.saved and p.saved != p.stored.saved}
    skipped = {old: new for old, new in renames.items() if old in catalog.skips or "skip.toml" in catalog.broken}
    if not skipped:
        return changes
    both = catalog.skips.union(skipped.values())
    before, after = skip_list(catalog, both), skip_list(catalog, both.difference(skipped))
    return [before, *changes, replace(after, before=before.data)]


def _file_name(stored: Stored) -> str:
    """Names decide load order, so the stamp follows the dialog. But editors, the map, skips and other
    clones know the file by its name, so it changes only on a new day or to overtake another session."""
    old, draft, catalog = stored.saved, stored.draft, stored.catalog
    kept = (said.last.time for said in draft.said if said.id in draft.seen and said.id not in draft.left_out)
    name = file_name(stored.key, max(kept, default=0) or time.time())
    if not old or not stored.is_ours:
        return name
    if name <= old.file or stored.is_current or old.id in catalog.skips or "skip.toml" in catalog.broken:
        return old.file
    matters = name[:10] != old.date or any(checkpoint.has_between(old.file, name) for checkpoint in catalog.checkpoints)
    return name if matters and not is_published(stored.git, old.path) else old.file
