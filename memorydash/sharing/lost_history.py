"""Works out what the remote has had, for a hub whose own history no longer shows that."""

import os

from django.utils.translation import gettext as _

from memorydash.hub.history import History
from memorydash.hub.naming import is_our_key, key_of
from memorydash.hub.objects import Objects
from memorydash.hub.trees import Tree, read_tree
from memorydash.sharing.choices import Choices, Conflict, Keep
from memorydash.sharing.contents import session_in, shown, subject_of
from memorydash.sharing.versions import read_versions


def base_from_remote(history: History, mine: Tree, theirs: str) -> Tree:
    """With no commit in common: those of my sessions that the remote's history has too."""
    past, base = history.log(theirs), {}
    keys_there = {_key(path) for path in read_tree(history.git, theirs)}
    for path, blob in mine.items():
        names = [revision.blob for revision in past[key]] if (key := _key(path)) else []
        if blob.name in names:
            base[path] = blob
        elif names and is_our_key(key) and key not in keys_there:
            base[path] = blob._replace(name=names[0])
    return base


def base_with_dropped(objects: Objects, base: Tree, repaired: Tree, theirs: Tree, choices: Choices) -> Tree:
    """What the remote lacks of a repaired hub's files was either never pushed, or purged. Only a person knows."""
    tree, (known, found, now) = dict(base), read_versions(objects, base, repaired, theirs)
    for identity, file in found.files.items():
        old, there = known.files.get(identity), now.files.get(identity)
        if not (file.place.checkpoint and file.blob.is_file) or file.blob in [one.blob for one in (old, there) if one]:
            continue
        ours, others = (objects.read(one.blob.name)[1] if one and one.blob.is_file else None for one in (file, there))
        subject = subject_of(file.place, session_in(file.place, ours))
        part = _("The remote was rewound, and may have dropped this. Keeping yours publishes it.")
        if ours and choices.ask(Conflict(subject, part, shown(ours), shown(others), divisible=False)) is Keep.THEIRS:
            tree[known.paths.get(identity) or found.paths[identity]] = file.blob
    return tree


def _key(path: str) -> str:
    return key_of(os.path.basename(path))
