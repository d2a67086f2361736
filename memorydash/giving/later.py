"""What each prompt after the first is given: strong matches that the model has not seen, and usually nothing."""

import time

from django.utils import translation

from memorydash.giving.fitting import fitted
from memorydash.giving.frame import LATER, Memory, frame, frame_cost
from memorydash.giving.listener import Listener
from memorydash.giving.recalling import recall
from memorydash.giving.receipts import InContext
from memorydash.giving.start import at_start
from memorydash.hub.tokens import QUARTERS
from memorydash.search.gate import Strictness
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

MOST_TOKENS = 2000
PLENTY = 10_000  # tokens since the last compaction, after which only the very strongest matches are given


def recall_for_prompt(
    session: Session, prompt: str, window: int | None, *, first: bool, deadline: float
) -> Memory | None:
    """None where recall is off. `first` is for the first prompt of a session that was briefed before it."""
    if not (session.workspace.gives_memory if first else _recalls(session.workspace)) or not session.takes_memory:
        return None
    memory = _for_session(session, prompt, window, first=first)
    if time.time() > deadline:  # the caller has given up, and the model must not be taken to have seen it
        return Memory(notices=("Recall took too long, so this prompt was given nothing.",))
    return memory


def preview_later(workspace: Workspace, session: Session | None, prompt: str) -> Memory:
    """As that session's next prompt, or as a new session's second."""
    with translation.override("en"):
        if not _recalls(workspace):
            return Memory()
        if session:
            return _for_session(session, prompt, None)
        listener = Listener.next_in(workspace)
        return _recalled(listener, prompt, InContext([("startup", at_start(listener, "", None).sources)]))


def _recalls(workspace: Workspace) -> bool:
    return workspace.gives_memory and workspace.settings.recall_at_every_prompt


def _for_session(session: Session, prompt: str, window: int | None, *, first: bool = False) -> Memory:
    in_context = InContext.of(session)
    listener = Listener.of(session, window)
    for ancestor in listener.ancestors:  # a fork has its parent's messages, ours included
        in_context = in_context.after(ancestor)
    return _recalled(listener, prompt, in_context, first=first)


def _recalled(listener: Listener, prompt: str, in_context: InContext, *, first: bool = False) -> Memory:
    has_plenty = in_context.recalled_later >= listener.within_window(PLENTY)
    budget = min(MOST_TOKENS, listener.budget)
    strictness = Strictness.STRONGEST if has_plenty else Strictness.LATER_PROMPT
    if first:
        briefed = sum(source.tokens for source in in_context.sources if source.kind != "notes")
        budget, strictness = max(budget, listener.budget - briefed), Strictness.FIRST_PROMPT

    def within(tokens: int) -> Memory:
        room = tokens - frame_cost(LATER) // QUARTERS - 1
        return frame(LATER, [recall(listener, prompt, room, strictness=strictness, seen=in_context.passages)])

    return fitted(within, budget, listener.workspace.home.harness.longest_memory)
