"""What a session is given before its first request, and again after compaction."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

from django.utils import translation

from memorydash.errors import Refusal
from memorydash.giving.briefing import Briefing
from memorydash.giving.fitting import fitted
from memorydash.giving.frame import AT_START, Memory, Part, block, frame, frame_cost
from memorydash.giving.indexing import index_soon
from memorydash.giving.listener import Listener
from memorydash.giving.notes import notes_part
from memorydash.giving.outdated import Marker
from memorydash.giving.outgoing import read_for_model
from memorydash.giving.pack import NOTICES, Read, all_that_fit, pack
from memorydash.giving.recalling import recall
from memorydash.giving.receipts import InContext, was_started, with_receipt
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.git import git_is_installed
from memorydash.hub.tokens import QUARTERS
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

NO_HUB_HINT = "This project has no hub, so its sessions are not saved. The user can create one in `memorydash open`."
# In quarter tokens. The handoff has a tenth of the budget, within these bounds.
SHORTEST_HANDOFF, LONGEST_HANDOFF = 200 * QUARTERS, 550 * QUARTERS
KEPT_FOR_THE_LIST = 150 * QUARTERS
LONGEST_PROMPT = 40_000  # characters, as the plugins send


def start_session(
    session: Session, prompt: str, reason: str, *, subagent: bool, budget: int | None, window: int | None
) -> Memory:
    workspace = session.workspace
    if not session.takes_memory or (reason == "resume" and was_started(session)):
        return Memory()
    if subagent:
        return frame(AT_START, [notes_part(workspace)]) if workspace.gives_memory else Memory()
    listener = Listener.of(session, window, just_compacted=reason == "compact")
    # A session whose start gave nothing asks again when it is resumed, and may have recalled things meanwhile.
    seen = InContext.of(session).recalled_passages if session.log_path and reason != "compact" else ()
    memory = at_start(listener, prompt, budget, seen)
    index_soon(workspace)
    return with_receipt(session, reason, memory, prompt)


def last_prompt(session: Session) -> str:
    """For a harness that reports a compaction without the prompt that it was working on."""
    with suppress(Refusal, OSError):
        return next((m.text[:LONGEST_PROMPT] for m in reversed(session.read_log().messages) if m.from_user), "")
    return ""


def preview(workspace: Workspace, prompt: str = "", budget: int | None = None, window: int = 0) -> Memory:
    """What the next session here would be given."""
    with translation.override("en"):
        return at_start(Listener.next_in(workspace, window), prompt, budget)


def at_start(listener: Listener, prompt: str, budget: int | None, seen: Collection[str] = ()) -> Memory:
    if not listener.workspace.gives_memory:
        return Memory()
    notes = notes_part(listener.workspace)
    start, longest = _OpeningParts(listener, prompt, notes, seen), listener.workspace.home.harness.longest_memory

    def within(tokens: int) -> Memory:
        room = tokens * QUARTERS - frame_cost(AT_START)
        return frame(AT_START, [notes, *Marker.of(listener.workspace).with_warnings(start.parts, room)])

    try:
        return fitted(within, listener.budget if budget is None else budget, longest, fixed=frame(AT_START, [notes]))
    except Refusal as refusal:
        return frame(AT_START, [notes, Part(notices=[str(refusal)])])


class _OpeningParts:
    """Shares out the room, which is in quarter tokens."""

    def __init__(self, listener: Listener, prompt: str, notes: Part, seen: Collection[str]) -> None:
        self.listener, self.prompt, self.workspace = listener, prompt, listener.workspace
        self.whole_notes = {source.label for source in notes.sources if not source.detail}
        self.seen = {*seen, *notes.passage_ids}

    def parts(self, room: int) -> list[Part]:
        if not self.workspace.hub:
            hint = [block(NO_HUB_HINT)] if self.listener.settings.no_hub_hint else []
            problem = self.workspace.hub_problem
            return [Part(hint, [], [problem] if problem else []), self._recall(room)]
        catalog = self.listener.catalog
        notices = list(catalog.notices[:NOTICES]) + ([] if catalog.current else [catalog.why_no(None)])
        if not git_is_installed():
            notices.append("git is not installed, so this session cannot be saved.")
        if room <= 0:
            return [Part(notices=notices)]
        whole = self.listener.settings.recent_sessions == "whole"
        return [*(self._as_mh_loads(catalog, room) if whole else self._briefed(catalog, room)), Part(notices=notices)]

    def _briefed(self, catalog: Catalog, room: int) -> list[Part]:
        briefing = Briefing(catalog, self.listener)
        share = min(max(room // 10, SHORTEST_HANDOFF), LONGEST_HANDOFF)
        own = briefing.own_progress(min(share, room // 3))
        advice = briefing.advice(room)
        room -= own.cost + advice.cost
        if loaded := all_that_fit(self._loaded(catalog), self._reader(catalog), room):
            handoff = briefing.handoff(share, loaded.labels)
            recalled = self._recall(room, loaded, handoff)
            if handoff.cost + loaded.cost + recalled.cost <= room:
                return [advice, own, handoff, loaded, recalled]

        handoff = briefing.handoff(min(share, room // 2), set())
        room -= handoff.cost
        summaries = briefing.summaries(room - KEPT_FOR_THE_LIST)
        recalled = self._recall(room - min(KEPT_FOR_THE_LIST, room // 30), Part(), handoff, summaries)
        if summaries.cost + recalled.cost > room:  # what the prompt needs comes first
            recalled = self._recall(room - min(KEPT_FOR_THE_LIST, room // 30), Part(), handoff)
            summaries = briefing.summaries(room - recalled.cost)
        listed = briefing.recent_list(room - summaries.cost - recalled.cost, handoff.labels | summaries.labels)
        return [advice, own, handoff, summaries, listed, recalled]

    def _as_mh_loads(self, catalog: Catalog, room: int) -> list[Part]:
        """The newest sessions take the room that recall does not."""
        total = catalog.total - catalog.skipped.total() - len(self.listener.in_view - catalog.skips)

        def newest(room: int) -> Part:
            return pack(self._loaded(catalog), self._reader(catalog), room=room, total=total)

        share = room * self.listener.settings.recall_share // 100
        recalled = self._recall(share, newest(room - share)) if self.prompt else Part()
        recent = newest(room - recalled.cost)
        if recalled.labels & recent.labels:
            recalled = self._recall(recalled.cost, recent)
        return [recalled, recent]

    def _recall(self, room: int, sessions: Part | None = None, *others: Part) -> Part:
        given = [sessions or Part(), *others]
        whole = {source.label for source in given[0].sources if not source.detail}
        seen = self.seen.union(*(part.passage_ids for part in given))
        return recall(self.listener, self.prompt, room // QUARTERS, never=whole | self.whole_notes, seen=seen)

    def _loaded(self, catalog: Catalog) -> Iterator[SavedSession]:
        return (saved for saved in catalog.loadable(catalog.loaded) if saved.id not in self.listener.in_view)

    def _reader(self, catalog: Catalog) -> Read:
        return partial(read_for_model, catalog.hub, mask_secrets=self.listener.settings.mask_secrets)
