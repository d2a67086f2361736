"""What a session is given before its first request."""

from collections.abc import Iterator
from functools import partial

from django.utils import translation

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.giving.frame import AT_START, Memory, Part, block, frame, frame_cost
from memorydash.giving.notes import notes_part
from memorydash.giving.outgoing import read_for_model
from memorydash.giving.pack import NOTICES, pack
from memorydash.giving.receipts import was_started, with_receipt
from memorydash.hub.catalog import SavedSession
from memorydash.hub.git import git_is_installed
from memorydash.hub.tokens import QUARTERS
from memorydash.search.passages import Passage
from memorydash.search.queries import StillIndexing, recall
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

NO_HUB_HINT = "This project has no hub, so its sessions are not saved. The user can create one in the Memory tab."


def start_session(session: Session, prompt: str, reason: str, *, subagent: bool, budget: int | None) -> Memory:
    if not session.takes_memory or (reason == "resume" and was_started(session)):
        return Memory()
    if subagent:
        return frame(AT_START, [notes_part(session.workspace)]) if _gives_memory(session.workspace) else Memory()
    return with_receipt(session, reason, _compose(session.workspace, prompt, budget, session.key))


def preview(workspace: Workspace, prompt: str = "", budget: int | None = None) -> Memory:
    """What the next session here would be given."""
    with translation.override("en"):
        return _compose(workspace, prompt, budget, own_key=None)


def _gives_memory(workspace: Workspace) -> bool:
    return workspace.settings.load_at_start and not workspace.paused


def _compose(workspace: Workspace, prompt: str, budget: int | None, own_key: str | None) -> Memory:
    if not _gives_memory(workspace):
        return Memory()
    return frame(AT_START, [notes_part(workspace), _checkpoint_part(workspace, prompt, budget, own_key)])


def _checkpoint_part(workspace: Workspace, prompt: str, budget: int | None, own_key: str | None) -> Part:
    if not workspace.hub:
        hint = [block(NO_HUB_HINT)] if workspace.settings.no_hub_hint else []
        return Part(hint, [], [workspace.hub_problem] if workspace.hub_problem else [])
    budget = workspace.settings.checkpoint_budget if budget is None else budget
    if not budget:
        return Part()
    try:
        return _pack(workspace, prompt, budget, own_key)
    except Refusal as refusal:
        return Part(notices=[str(refusal)])


def _pack(workspace: Workspace, prompt: str, budget: int, own_key: str | None) -> Part:
    catalog, settings = workspace.catalog(), workspace.settings
    notices = list(catalog.notices[:NOTICES])
    if not git_is_installed():
        notices.append("git is not installed, so this session cannot be saved.")
    if not catalog.current:
        return Part(notices=[*notices, catalog.why_no(None)])
    own = catalog.with_key(own_key) if own_key else None
    scope = catalog.checkpoints if settings.recall_scope == "hub" else catalog.loaded

    def recalled(given: set[str]) -> Iterator[tuple[SavedSession, int, Passage]]:
        try:
            with storage_errors_as_refusals():
                yield from recall(catalog, scope, prompt, given | catalog.skips | ({own.id} if own else set()))
        except StillIndexing:
            notices.append("The hub is still being indexed, so this session has recent memory only.")
        except Refusal as refusal:
            notices.append(f"Nothing could be recalled. {refusal}")

    room = budget * QUARTERS - frame_cost(AT_START)
    part = pack(
        (session for session in catalog.loadable(catalog.loaded) if session != own),
        partial(read_for_model, catalog.hub, mask_secrets=settings.mask_secrets),
        room=room,
        total=catalog.total - catalog.skipped.total() - bool(own and own.id not in catalog.skips),
        recall=recalled if prompt and settings.recall_share else None,
        share=room * settings.recall_share // 100,
        elsewhere=len(scope) > len(catalog.loaded),
    )
    part.notices += notices
    return part
