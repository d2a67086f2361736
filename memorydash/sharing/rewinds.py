"""A rewind of the remote drops deletions along with additions. It may be meant to, so the person is asked."""

from dataclasses import replace

from django.utils.translation import gettext as _

from memorydash.files import decode
from memorydash.hub import deletions, forgotten
from memorydash.hub.document import Document, render
from memorydash.hub.layout import Place
from memorydash.hub.objects import Objects
from memorydash.hub.trees import Tree
from memorydash.sharing.choices import Choices, Conflict, Keep
from memorydash.sharing.contents import session_in, shown, subject_of
from memorydash.sharing.sessions import SessionMerge, removals, shown_exchange
from memorydash.sharing.versions import read_versions

MARKS = (f"{deletions.FOLDER}/", f"{forgotten.FOLDER}/")


def keeping_removals(objects: Objects, fork: Tree, dropped: Tree, theirs: Tree, choices: Choices) -> Tree:
    """Their tree, with the removals that are to hold. The remote had got from `fork` to `dropped`, and went back."""
    tree = theirs | {p: blob for p, blob in dropped.items() if p.startswith(MARKS) and theirs.get(p) == fork.get(p)}
    before, after, now = read_versions(objects, fork, dropped, theirs)
    for identity, old in before.files.items():
        new, there = after.files.get(identity), now.files.get(identity)
        if not there or not there.place.checkpoint or (new and new.blob in (old.blob, there.blob)):
            continue
        if not all(file.blob.is_file for file in (old, new, there) if file):
            continue
        old_data, their_data = (objects.read(file.blob.name)[1] for file in (old, there))
        new_data = objects.read(new.blob.name)[1] if new else None
        if (data := _without_removed(there.place, old_data, new_data, their_data, choices)) is None:
            del tree[now.paths[identity]]
        elif data != their_data:
            tree[now.paths[identity]] = there.blob._replace(name=objects.add("blob", data))
    return tree


def _without_removed(place: Place, old: bytes, new: bytes | None, theirs: bytes, choices: Choices) -> bytes | None:
    before, after, now = (session_in(place, data) for data in (old, new, theirs))
    subject = subject_of(place, now)
    if before and after and now and before.summarised == after.summarised == now.summarised:
        if (trimmed := _trimmed(subject, before, after, now, choices)) == before:
            return theirs
        if merged := SessionMerge(subject, trimmed, now, choices).merged(before):
            return render(merged).encode()
    returning = (_lines(old) - _lines(new or b"")) & _lines(theirs)
    return new if returning and _stays_removed(subject, shown(new), shown(theirs), choices) else theirs


def _trimmed(subject: str, before: Document, after: Document, theirs: Document, choices: Choices) -> Document:
    """The earlier version with the later one's deletions and edits, but none of its turns."""
    exchanges = dict(enumerate(before.exchanges)) | {
        at: left
        for at, left in removals(before, after).items()
        if (old := before.exchanges[at]) in theirs.exchanges
        and _stays_removed(subject, shown_exchange(left), shown_exchange(old), choices)
    }
    lead = before.lead
    if lead and after.lead != lead == theirs.lead and _stays_removed(subject, after.lead or None, lead, choices):
        lead = after.lead
    return replace(before, exchanges=tuple(filter(None, exchanges.values())), lead=lead)


def _stays_removed(subject: str, mine: str | None, theirs: str | None, choices: Choices) -> bool:
    part = _("The remote was rewound to before this was changed or deleted.")
    return choices.ask(Conflict(subject, part, mine, theirs, divisible=False)) is Keep.MINE


def _lines(data: bytes) -> set[str]:
    return set(filter(None, decode(data).split("\n")))
