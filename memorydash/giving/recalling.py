"""Asks the index what a prompt recalls, on behalf of one listener."""

from collections.abc import Collection

from memorydash.giving.frame import Part
from memorydash.giving.listener import Listener
from memorydash.giving.muting import muted_in
from memorydash.giving.outdated import Marker
from memorydash.giving.recalled import Request, recall_part
from memorydash.giving.searching import searchable_notes
from memorydash.search.gate import Strictness


def recall(
    listener: Listener,
    prompt: str,
    room: int,
    *,
    strictness: Strictness = Strictness.FIRST_PROMPT,
    never: Collection[str] = (),
    seen: Collection[str] = (),
) -> Part:
    """`room` is in tokens. `never` has sessions and notes that the model has whole, and `seen` single passages."""
    settings = listener.settings
    if not prompt.strip() or not settings.recall_share or room <= 0:
        return Part()
    catalog, notes = listener.catalog, searchable_notes(listener.workspace)
    if "skip.toml" in catalog.broken or not (catalog.total or notes):  # it is not known what was skipped
        return Part()
    relatives = listener.in_view - ({listener.own.id} if listener.own else set())
    request = Request(
        catalog=catalog,
        prompt=prompt,
        room=room,
        strictness=strictness,
        scope=catalog.loaded if settings.recall_scope == "loaded" else None,
        preferred=catalog.loaded,
        branch=listener.branch,
        never={*never, *relatives},
        own=listener.own,
        hidden=listener.hidden,
        notes=notes,
        mask_secrets=settings.mask_secrets,
        seen={*seen, *muted_in(listener.workspace)},
        marker=Marker.of(listener.workspace),
    )
    return recall_part(request)
