"""What a session is given before its first request."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from django.utils import translation

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.giving.frame import AT_START, Memory, Part, block, frame, frame_cost
from memorydash.giving.notes import fit_notes
from memorydash.giving.pack import NOTICES, pack
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import read_contents
from memorydash.hub.git import git_is_installed
from memorydash.hub.naming import session_key
from memorydash.hub.tokens import QUARTERS
from memorydash.models import Receipt
from memorydash.notes.files import read_note
from memorydash.search.passages import Passage
from memorydash.search.queries import StillIndexing, recall
from memorydash.workspaces.records import note_given
from memorydash.workspaces.workspace import Caller, Place, locate

NO_HUB_HINT = "This project has no hub, so its sessions are not saved. The user can create one in the Memory tab."


def start_session(
    caller: Caller,
    *,
    prompt: str = "",
    reason: str = "startup",
    subagent: bool = False,
    budget: int | None = None,
) -> Memory:
    place = locate(caller)
    if reason == "resume" and Receipt.objects.filter(session=caller.session_id).exclude(reason="load").exists():
        return Memory()
    memory = compose(place, prompt, budget, notes_only=subagent)
    if subagent:
        return memory
    notices = list(memory.notices)
    note_given(place, reason, memory, notices)
    return replace(memory, notices=tuple(notices))


def compose(place: Place, prompt: str, budget: int | None, *, notes_only: bool = False) -> Memory:
    if place.paused or not place.settings.load_at_start:
        return Memory()
    return frame(AT_START, [notes_part(place), *([] if notes_only else [_checkpoint_part(place, prompt, budget)])])


def preview(place: Place, prompt: str = "", budget: int | None = None) -> Memory:
    """What the next session here would be given."""
    with translation.override("en"):
        return compose(replace(place, caller=replace(place.caller, session_id="")), prompt, budget)


def notes_part(place: Place) -> Part:
    notes = tuple(read_note(file, place.settings.largest_notes_file) for file in place.note_files())
    return fit_notes(notes, place.settings.notes_budget)


def _checkpoint_part(place: Place, prompt: str, budget: int | None) -> Part:
    if not place.hub:
        hint = [block(NO_HUB_HINT)] if place.settings.no_hub_hint else []
        return Part(hint, [], [place.hub_problem] if place.hub_problem else [])
    budget = place.settings.checkpoint_budget if budget is None else budget
    if not budget:
        return Part()
    try:
        return _pack(place, prompt, budget)
    except Refusal as refusal:
        return Part(notices=[str(refusal)])


def _pack(place: Place, prompt: str, budget: int) -> Part:
    catalog, settings = place.catalog(), place.settings
    notices = list(catalog.notices[:NOTICES])
    if not git_is_installed():
        notices.append("git is not installed, so this session cannot be saved.")
    if not catalog.current:
        return Part(notices=[*notices, catalog.why_no(None)])
    own = catalog.with_key(session_key(place.caller.session_id))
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
        partial(read_contents, catalog.hub),
        room=room,
        total=catalog.total - catalog.skipped.total() - bool(own and own.id not in catalog.skips),
        recall=recalled if prompt and settings.recall_share else None,
        share=room * settings.recall_share // 100,
        elsewhere=len(scope) > len(catalog.loaded),
    )
    part.notices += notices
    return part
