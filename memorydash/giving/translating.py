"""Puts the notices and details of a receipt into the reader's language.

They are made and stored in English, since a model or a harness may get them too. So each is recognised by its wording,
and a wording stays in this list for as long as an old receipt may hold it.
"""

from functools import cache

from django.utils.translation import gettext, gettext_noop

from memorydash.giving.frame import names_a_note
from memorydash.wordings import Patterns, patterns_for, reworded

ABOUT_NOTES = (
    gettext_noop("Left out %(name)s (%(size)s bytes) to fit the notes budget."),
    gettext_noop("Cut %(name)s to its first %(kept)s of %(size)s bytes to fit the notes budget."),
    gettext_noop("Cut %(name)s to its last %(kept)s of %(size)s bytes to fit the notes budget."),
    gettext_noop("Left out %(name)s: it is over the limit of %(size)s bytes."),
    gettext_noop("Left out %(name)s: it is not text; save it as UTF-8."),
    gettext_noop("Left out %(name)s: it links to a file outside the project."),
    gettext_noop("Left out %(name)s: it is not a file."),
    gettext_noop("Left out %(name)s: it cannot be read (%(cause)s)."),
)
ABOUT_SESSIONS = (
    gettext_noop("Exchanges %(first)s to %(last)s of %(count)s."),
    gettext_noop("Exchanges %s."),
    gettext_noop("Only the two ends of one exchange."),
    gettext_noop("Only its newest %(kept)s of %(count)s exchanges fit the budget."),
    gettext_noop("Only part of its newest text fits the budget."),
    gettext_noop("Cut %s."),
    gettext_noop("Saved sessions left out or cut: %s. Use mh_search to find what they hold."),
    gettext_noop("The budget is too small for any saved session."),
    gettext_noop("%s links to a file outside the hub, and is not read."),
    gettext_noop("%s is over 320 MiB, and is not read."),
    gettext_noop("%s has a git conflict, and is not read. Resolve it, or give up the merge."),
)
ABOUT_RECALL = (
    gettext_noop("The hub is still being indexed, so recall covers only a part of it."),
    gettext_noop("The hub is still being indexed, so this session has recent memory only."),
    gettext_noop("Recall took too long, so this prompt was given nothing."),
    gettext_noop("Nothing could be recalled."),
    gettext_noop(
        "memorydash cannot use its database (%s). Close other programs that have it open, "
        "check free space, then try again."
    ),
    gettext_noop("%s. Check free space and permissions, then try again."),
)
ABOUT_THE_HUB = (
    gettext_noop("git is not installed, so this session cannot be saved."),
    gettext_noop("The hub's %(name)s cannot be read: %(cause)s. Mend or remove it."),
    gettext_noop("The current checkpoint, “%s”, no longer exists."),
    gettext_noop("The hub has no current checkpoint."),
    gettext_noop("Choose one of these, or create one: %s."),
    gettext_noop("Create one first."),
    gettext_noop("%s is not a hub. Correct MH_HUB or the workspace's hub path."),
    gettext_noop("%s is not a git repository. If you trust its contents, run `mh init` there."),
    gettext_noop("%s is a symbolic link, which is not followed. Remove it, or set a hub path."),
    gettext_noop("%s is a symbolic link, which is not followed."),
    gettext_noop("%s is left out: its name is not plain UTF-8 text."),
    gettext_noop("%s is left out: mh reads only names that end in “.md”."),
    gettext_noop("%(name)s cannot be read: %(cause)s."),
)


def translated(text: str) -> str:
    return reworded(text, _patterns(), gettext, translated_label)


def translated_label(label: str) -> str:
    """A notes file's label opens with its scope. Any other is only a name."""
    if not names_a_note(label):
        return label
    scope, _space, path = label.partition(" ")
    return (gettext("global %s") if scope == "global" else gettext("project %s")) % path


@cache
def _patterns() -> Patterns:
    return patterns_for((*ABOUT_NOTES, *ABOUT_SESSIONS, *ABOUT_RECALL, *ABOUT_THE_HUB))
