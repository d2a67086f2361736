"""Brings a hub and its remote into step: fetch, merge, change the files, push."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub import remote
from memorydash.hub.branch import rename_branch
from memorydash.hub.catalog import Checkpoint, read_catalog
from memorydash.hub.checkout import check_out
from memorydash.hub.commits import commit_at, is_ancestor
from memorydash.hub.forgotten import TextMark
from memorydash.hub.git import Git
from memorydash.hub.history import BEFORE_SYNCS, History
from memorydash.hub.journal import BranchMove
from memorydash.hub.remote_branches import hub_branches
from memorydash.hub.structure import set_current
from memorydash.hub.sync import PUBLISHED, note_published, note_synced, remote_tip
from memorydash.hub.sync_lock import syncing
from memorydash.hub.twins import follow_stamps, unite_twins
from memorydash.hub.unsaved import commit_unsaved
from memorydash.hub.writer import Writer, writing
from memorydash.sharing.choices import Choices
from memorydash.sharing.damage import mend_damage
from memorydash.sharing.deletions import mark_deletions
from memorydash.sharing.folding import fold
from memorydash.sharing.notices import about_deleted_sessions
from memorydash.sharing.progress import Progress

ATTEMPTS = 4  # since a teammate may push between our fetch and our push


@dataclass(frozen=True)
class Pulled:
    branch: str
    remote: str | None  # its newest commit
    before: str  # ours
    after: str


@dataclass(frozen=True)
class Sync:
    """The hub's lock is never held while the remote is awaited, so saves go on meanwhile."""

    hub: Path
    timeout: float
    project: Path | None = None  # if the hub is not right inside it
    marks: Sequence[TextMark] = ()  # of forgotten texts, besides the hub's own
    choices: Choices = field(default_factory=Choices)
    progress: Progress = field(default_factory=Progress)

    def run(self) -> None:
        with syncing(self.hub, self.timeout):
            for _attempt in range(ATTEMPTS - 1):
                with suppress(remote.MovedOn):
                    return self._pull_and_push()
            return self._pull_and_push()

    def check(self) -> None:
        with syncing(self.hub, self.timeout):
            self._fetch()

    def pull(self) -> Pulled:
        branches = self._fetch()
        self.progress.begin(_("Merging…"))
        with writing(self.hub, self.timeout) as writer:
            git = writer.git
            self._commit_everything(writer)
            local, tips = git.text("rev-parse", "HEAD"), list(filter(None, (remote_tip(git, b) for b in branches)))
            folded, is_rewound = fold(writer, local, tips, self.choices, self.marks)
            is_rewritten = not is_ancestor(git, local, folded)
            backup = f"{BEFORE_SYNCS}/before-sync/{time.time_ns()}" if is_rewritten else None
            _go_to(writer, BranchMove(old=local, new=folded, keep_old_as=backup))
            self.progress.notices += about_deleted_sessions(git, local, folded)
        if is_rewound:
            notice = _("The remote was rewound. What it dropped is gone here too, but for the hub's local git history.")
            self.progress.notices.append(notice)
        return Pulled(branches[0], tips[0] if tips else None, local, folded)

    def _fetch(self) -> list[str]:
        with writing(self.hub, self.timeout) as writer:
            if not remote.address_of(git := writer.git):
                message = _("This hub has no remote. Give its address in the Sync view, or run `memorydash join URL`.")
                raise Refusal(message, 409)
            remote.require_one_repository(git)
            note_published(git)
        self.progress.begin(_("Fetching from the remote…"), waits=True)
        remote.fetch(git, self.progress.should_stop)
        with writing(self.hub, self.timeout) as writer:
            branches = hub_branches(writer.git, self.project or self.hub.parent)
            rename_branch(writer.git, branches[0])
        return branches

    def _commit_everything(self, writer: Writer) -> None:
        unite_twins(writer)
        commit_unsaved(writer)
        published = commit_at(writer.git, PUBLISHED)
        unpushed = History(writer.git).log("HEAD", *([f"^{published}"] if published else []))
        mend_damage(writer, unpushed, self.choices)
        mark_deletions(writer, unpushed)

    def _pull_and_push(self) -> None:
        if (pulled := self.pull()).after != pulled.remote:
            self._push(pulled)
        with writing(self.hub, self.timeout) as writer:
            note_synced(writer.git)

    def _push(self, pulled: Pulled) -> None:
        self.progress.begin(_("Pushing to the remote…"), waits=True)
        try:
            git = Git(self.hub, self.timeout)
            remote.push(git, self.progress.should_stop, pulled.after, pulled.branch, pulled.remote)
        except remote.Denied:
            # After any other failure the remote may have the commit, and the next Sync must find it here too.
            with writing(self.hub, self.timeout) as writer:
                if commit_at(writer.git, "HEAD") == pulled.after:
                    _go_to(writer, BranchMove(old=pulled.after, new=pulled.before))
            raise


def _go_to(writer: Writer, move: BranchMove) -> None:
    before = read_catalog(writer.hub)
    if move.new != move.old:
        check_out(writer, "sync", move)
        unite_twins(writer)  # a folder outlives its checkpoint's move if it has a file that git does not track
        follow_stamps(before)
    _keep_current(writer, before.current)


def _keep_current(writer: Writer, was: Checkpoint | None) -> None:
    """A teammate may have renamed or deleted it, and a clone has none. Then it is the one last worked in."""
    catalog = read_catalog(writer.hub)
    if catalog.current:
        return
    if catalog.checkpoints:
        renamed = [one for one in catalog.checkpoints if was and one.created == was.created]
        set_current(writer, max(renamed or catalog.checkpoints, key=lambda one: (one.files[-1:], one.created)).name)
    elif was:
        Path(was.path).mkdir(parents=True, exist_ok=True)
