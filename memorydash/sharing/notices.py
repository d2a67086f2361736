"""Tells a person that a Sync took away sessions of their own, which would otherwise go unsaved unnoticed."""

import os

from django.utils.translation import gettext as _

from memorydash.files import decode
from memorydash.hub.document import parse
from memorydash.hub.git import Git
from memorydash.hub.ledger import ledger_keys
from memorydash.hub.naming import key_of
from memorydash.hub.trees import read_tree

MOST_NAMED = 5


def about_deleted_sessions(git: Git, before: str, after: str) -> list[str]:
    """A session is the person's own if this clone has saved it."""
    if before == after:
        return []
    old, new = ({key_of(os.path.basename(p)): blob for p, blob in read_tree(git, c).items()} for c in (before, after))
    if not (gone := [old[key] for key in ledger_keys(git.hub) if key in old and key not in new]):
        return []
    titles = [f"“{parse(decode(git.run('cat-file', 'blob', blob.name))).title}”" for blob in gone[:MOST_NAMED]]
    message = _(
        "Sessions of yours were deleted on the remote, and so here too, with any later turns: %s. "
        "To bring one back, open it in the harness and press Save."
    )
    return [message % ", ".join([*titles, *(["…"] if len(gone) > MOST_NAMED else [])])]
