"""Works out the one commit that holds both sides' work, on top of the remote's. No file or branch changes here."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from memorydash.forgetting.merging import without_forgotten
from memorydash.hub.commits import commit_at, common_commit, is_ancestor
from memorydash.hub.forgotten import TextMark
from memorydash.hub.git import Git
from memorydash.hub.history import History
from memorydash.hub.layout import place_of
from memorydash.hub.objects import objects_of
from memorydash.hub.sync import MAYBE_PUBLISHED, PUBLISHED
from memorydash.hub.trees import Tree, commit_tree, read_tree
from memorydash.hub.writer import Writer
from memorydash.sharing.choices import Choices, Conflict, Keep
from memorydash.sharing.lost_history import base_from_remote, base_with_dropped
from memorydash.sharing.merging import HubMerge
from memorydash.sharing.rewinds import keeping_removals

MESSAGE = "sync: memory"


class Folded(NamedTuple):
    commit: str
    is_rewound: bool  # the remote has dropped commits that it had


def fold(writer: Writer, local: str, tips: list[str], choices: Choices, marks: Sequence[TextMark]) -> Folded:
    """`tips` are the remote's branches that hold the hub. None of our own commits becomes a parent, so what was
    deleted before this Sync is in no commit that it pushes."""
    git = writer.git
    published, repaired = commit_at(git, PUBLISHED), commit_at(git, MAYBE_PUBLISHED)
    tips = tips[:1] + [tip for tip in tips[1:] if not is_ancestor(git, tip, tips[0])]
    clean = without_forgotten(git, list(filter(None, [local, published, repaired, *tips])), marks)
    mine, theirs = clean[local], clean[tips[0]] if tips else None
    for stray in (clean[tip] for tip in tips[1:]):
        common, one, other = (read_tree(git, commit) for commit in (common_commit(git, stray, theirs), stray, theirs))
        theirs = commit_tree(writer, _merge(git, common, one, other, choices), [clean[tips[0]], stray], MESSAGE)

    base = common_commit(git, mine, theirs, published and clean[published])
    fork = common_commit(git, base, theirs) if base else None
    if base and not fork and not _follows_replacement(git, base, theirs, choices):
        base = None
    base_tree, my_tree, their_tree = (read_tree(git, commit) for commit in (base, mine, theirs))
    with objects_of(git) as objects:
        if is_rewound := base != fork:
            their_tree = keeping_removals(objects, read_tree(git, fork), base_tree, their_tree, choices)
        if theirs and not base:
            base_tree = base_from_remote(History(git), my_tree, theirs)
        if repaired:
            known, found = base_tree, read_tree(git, clean[repaired])
            base_tree = base_with_dropped(objects, known, found, their_tree, choices)
            is_rewound |= base_tree != known
    choices.require_made()
    tree = _merge(git, base_tree, my_tree, their_tree, choices, is_rewound=is_rewound)
    choices.require_made()
    if len(tips) == 1 and tree == read_tree(git, tips[0]):
        return Folded(tips[0], is_rewound)
    return Folded(commit_tree(writer, tree, tips, MESSAGE), is_rewound)


def _merge(git: Git, base: Tree, mine: Tree, theirs: Tree, choices: Choices, *, is_rewound: bool = False) -> Tree:
    with objects_of(git) as objects:
        return HubMerge(objects, base, mine, theirs, choices).merged(is_rewound=is_rewound)


def _follows_replacement(git: Git, base: str, theirs: str | None, choices: Choices) -> bool:
    """A remote with none of its old history may have been purged, or lost and made anew. Only a person knows."""
    there = set(read_tree(git, theirs).values())
    places = [place_of(path) for path, blob in read_tree(git, base).items() if blob not in there]
    if not (gone := "\n".join(place.id for place in places if place.checkpoint and place.file.endswith(".md"))):
        return False
    subject = _("The remote's history was replaced")
    part = _("It had these sessions, and now lacks them or has other versions. Keeping yours publishes them again.")
    keep = choices.ask(Conflict(subject, part, gone, None))
    choices.require_made()
    return keep is Keep.THEIRS
