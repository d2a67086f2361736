"""Makes one of checkpoints that have the same name, as git leaves them when it merges two people's hubs."""

import os
from contextlib import suppress

from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, read_catalog
from memorydash.hub.layout import folder_of, free_path, place_of, stamps_of
from memorydash.hub.ledger import ledger_keys, read_ledger, write_ledger
from memorydash.hub.swap import fingerprint
from memorydash.hub.writer import Writer


def has_twins(catalog: Catalog) -> bool:
    return len({checkpoint.name for checkpoint in catalog.checkpoints}) < len(catalog.checkpoints)


def unite_twins(writer: Writer) -> None:
    """By plain renames: each leaves the hub whole, and a file that git does not track stays untracked."""
    hub = writer.hub
    if not has_twins(catalog := read_catalog(hub)):
        return
    stamps = stamps_of(folders := [os.path.relpath(one.path, hub) for one in catalog.checkpoints])
    tracked = set(os.fsdecode(writer.git.run("ls-files", "-z", "checkpoints")).split("\0"))
    walk = list((hub / "checkpoints").walk(top_down=False))
    paths = {str((folder / file).relative_to(hub)) for folder, _folders, files in walk for file in files}
    homes = {hub / folder_of(name, stamps) for name in stamps}
    for home in homes:
        home.mkdir(parents=True, exist_ok=True)

    moved = []
    for old in sorted(paths):
        if (new := place_of(old).path(stamps)) != old:
            if new in paths and fingerprint(hub / new) != fingerprint(hub / old):
                new = free_path(new, paths)
            paths.add(new)
            (hub / new).parent.mkdir(parents=True, exist_ok=True)
            os.replace(hub / old, hub / new)
            moved += [hub / old, hub / new] if old in tracked else []
    emptied = {hub / folder for folder in folders} - homes
    for folder in (folder for folder, _folders, _files in walk if emptied & {folder, *folder.parents}):
        with suppress(OSError):
            folder.rmdir()
    writer.commit("mh: unite checkpoints of one name", [], also=moved)
    follow_stamps(catalog)


def follow_stamps(before: Catalog) -> None:
    """A ledger knows a checkpoint by its stamp, and one that has been united takes the earlier of two."""
    now = {one.name: one.created for one in read_catalog(before.hub).checkpoints}
    changed = {one.created: now[one.name] for one in before.checkpoints if now.get(one.name, one.created) < one.created}
    for key in ledger_keys(before.hub) if changed else []:
        with suppress(Refusal):  # it is damaged, which its next save reports
            if stamp := changed.get((ledger := read_ledger(before.hub, key)).placed_in):
                write_ledger(before.hub, key, ledger.updated(placed_in=stamp))
