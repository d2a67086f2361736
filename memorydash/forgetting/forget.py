"""Forgets a text. The command and the tab both come here."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memorydash import models
from memorydash.dialog.forgotten import Forgotten
from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.forgetting import copies
from memorydash.forgetting.files import Found, Place, in_hub, renaming
from memorydash.forgetting.marks import keep_without_hub, own_marks
from memorydash.forgetting.notes import in_notes, keep_dismissed, write_notes
from memorydash.forgetting.redaction import Redactor, to_forget
from memorydash.hub import purging
from memorydash.hub.forgotten import read_marks
from memorydash.hub.git import WHOLE_HISTORY_TIMEOUT, Git
from memorydash.hub.writer import Change, Writer
from memorydash.notes.writing import notes_lock
from memorydash.presence import exists
from memorydash.search.index import erase_index
from memorydash.workspaces.set_aside import out_of_reach
from memorydash.workspaces.workspace import Actor, Workspace

SHORTEST_USUAL, LONGEST = 3, 2000  # characters
FEWEST_FOR_MOST = 3  # sessions; in a new hub, any text is in most of them


@dataclass(frozen=True)
class Preview:
    text: str
    places: list[Place]
    sessions: int  # that have the text
    all_sessions: int
    limits: list[str]  # what forgetting cannot reach

    @property
    def count(self) -> int:
        return sum(len(place.occurrences) for place in self.places)

    @property
    def summary(self) -> str:
        if not self.count:
            return _("It was not found. Forgetting it still clears what was deleted, and keeps it out of later saves.")
        times = ngettext("%s occurrence", "%s occurrences", self.count) % self.count
        counts = {"times": times, "sessions": self.sessions, "all": self.all_sessions}
        return _("%(times)s. Saved sessions that have it: %(sessions)s of %(all)s.") % counts

    @property
    def warning(self) -> str:
        """Why the person must be asked a second time."""
        if len(self.text) < SHORTEST_USUAL:
            return f"{_('This text is very short, and is also replaced inside other words.')} {self.summary}"
        if self.sessions >= FEWEST_FOR_MOST and 2 * self.sessions > self.all_sessions:
            return f"{_('This text is in most sessions.')} {self.summary}"
        return ""


def preview_forgetting(workspace: Workspace, actor: Actor, text: str) -> Preview:
    text, hub = _checked(workspace, actor, text), workspace.hub
    redactor = Redactor(to_forget(text, own_marks(workspace)), watch=True)
    with storage_errors_as_refusals():
        parts, published = [in_notes(workspace, redactor), copies.in_state(redactor, dry_run=True)], False
        sessions: list[Change] = []
        if hub:
            with workspace.writing() as writer:
                files = in_hub(hub, redactor)
                ledgers = copies.in_ledgers(hub, redactor, [], dry_run=True)
                published = purging.rewrite_everything(writer.git, redactor, dry_run=True).was_published
            shown = {occurrence for place in files.places for occurrence in place.occurrences}
            older = [occurrence for occurrence in dict.fromkeys(redactor.take_found()) if occurrence not in shown]
            history = Found([Place(_("Git history: older versions, names and messages"), older)] if older else [])
            parts = [files, parts[0], history, ledgers, parts[1]]
            sessions = [change for change in files.changes if change.path.match("**/*_*/*.md")]
    places, total = [place for part in parts for place in part.places], workspace.catalog().total if hub else 0
    return Preview(text, places, len(sessions), total, _limits(workspace, redactor, parts, published=published))


def forget(workspace: Workspace, actor: Actor, text: str) -> None:
    """If this is cut short, all is whole, and doing it again finishes it."""
    text = _checked(workspace, actor, text)
    with storage_errors_as_refusals():
        if hub := workspace.hub:
            with workspace.writing() as writer:
                redactor = Redactor(to_forget(text, own_marks(workspace)))
                _forget_in_hub(workspace, writer, redactor)
        else:
            redactor = Redactor(to_forget(text, own_marks(workspace)))
            keep_without_hub(workspace, *redactor.forgotten.marks)
        with notes_lock():
            write_notes(notes := in_notes(workspace, redactor))
        copies.keep_muted(notes.changes, mask_secrets=workspace.settings.mask_secrets)
        copies.in_state(redactor, dry_run=False)
        if hub:
            erase_index(hub)
        copies.erase_remains()


def _forget_in_hub(workspace: Workspace, writer: Writer, redactor: Redactor) -> None:
    hub, [mark] = writer.hub, redactor.forgotten.marks
    git = Git(hub, max(writer.git.timeout, WHOLE_HISTORY_TIMEOUT))
    if "remote.origin.url" in git.config and (earlier := read_marks(hub)):
        # A Sync may have fetched earlier texts again, and the next one must come to the same commits as we do.
        redactor = Redactor(Forgotten.of([*earlier, mark]))
    copies.in_ledgers(hub, redactor, [], dry_run=True)  # a damaged one must stop this before anything changes
    rewritten, files = purging.rewrite_everything(git, redactor, dry_run=False), in_hub(hub, redactor)
    marking = [] if exists(hub / mark.path) else [Change(hub / mark.path, mark.as_bytes(), None)]
    changes, added = [*marking, *files.changes], {mark.path: mark.as_bytes()}
    with renaming(files.folders):
        purging.switch_branch(writer, rewritten, redactor, changes, "mh: forget a text", added)
    copies.keep_muted(files.changes, mask_secrets=workspace.settings.mask_secrets)
    copies.in_ledgers(hub, redactor, files.changes, dry_run=False)
    purging.switch_other_refs(git, rewritten, redactor)
    purging.destroy_unreachable(git, rewritten.replaced)
    with suppress(Refusal):  # a suggestion that shows again is no reason to leave the text in the notes
        keep_dismissed(workspace, redactor, files.changes)


def _checked(workspace: Workspace, actor: Actor, text: str) -> str:
    if actor is not Actor.PERSON:
        raise Refusal(_("Only a person can forget. Ask them to use Search in the Memory tab, or a terminal."), 403)
    if workspace.hub_problem:
        raise Refusal(workspace.hub_problem, 409)
    if not (text := " ".join(text.split())):
        raise Refusal(_("Give the text to forget."))
    if len(text) > LONGEST or any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Refusal(_("Give plain text of at most 2,000 characters. Forget a longer one in parts."))
    return text


def _limits(workspace: Workspace, redactor: Redactor, parts: list[Found], *, published: bool) -> list[str]:
    limits = [
        _("The harness's own logs keep the text, and a session that is still open may repeat it."),
        _("If the notes are committed to the project's own git, its history keeps the text. So do backups."),
    ]
    config = workspace.git().config if workspace.hub else {}
    if published:
        remote = _(
            "The remote already has the text. Sync removes it from the remote's files, but it stays in the remote's "
            "history and in other clones, and Sync fetches that history again. To be rid of it, use a new remote."
        )
        limits.insert(0, remote)
    elif "remote.origin.url" in config:
        limits.append(_("If the text was ever pushed, the remote's history keeps it."))
    if redactor.is_in_layout:
        limits.append(_("It stays in the headings, labels, dates and ids by which saved sessions are read."))
    if not workspace.hub:
        limits.append(_("There is no hub to keep a mark in, so the text can come back if the project is moved."))
    values = [value for key, (scope, value) in config.items() if scope == "local" or key.startswith("user.")]
    if _has_text(redactor, [value for value in values if value not in ("true", "false")]):
        limits.append(_("Git's settings have the text. If it is your name there, each new commit will have it."))
    folders = models.Workspace.objects.values_list("path", "sessions__cwd").distinct()
    if _has_text(redactor, [folder for pair in folders for folder in pair if folder]):
        limits.append(_("A project's path has the text, and memorydash keeps that path."))
    limits += out_of_reach(workspace.hub)
    return limits + [line for part in parts for line in part.unreached]


def _has_text(redactor: Redactor, values: list[str]) -> bool:
    return any(redactor.forgotten.redact(value) != value for value in values)
