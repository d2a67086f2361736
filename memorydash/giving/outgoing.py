"""Saved sessions on their way to a model. Others write into the hub too, so nothing in it is taken on trust."""

from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from memorydash.dialog.masking import mask_outgoing
from memorydash.giving.escaping import escape_saved
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents, read_contents
from memorydash.hub.document import Document, without_stale_title

_made_safe: WeakKeyDictionary[Contents, dict[bool, Contents | None]] = WeakKeyDictionary()


def safe_text(text: str, *, mask_secrets: bool) -> str:
    return escape_saved(mask_outgoing(text, secrets=mask_secrets))


@lru_cache(maxsize=256)
def safe_title(opening: str, *, mask_secrets: bool) -> str:
    """Masked before it is cut short, since half a secret may not look like one."""
    return Document(lead=safe_text(opening, mask_secrets=mask_secrets)).title


def read_for_model(hub: Path, session: SavedSession, *, mask_secrets: bool) -> Contents:
    contents = read_contents(hub, session)
    known = _made_safe.setdefault(contents, {})
    if mask_secrets not in known:
        text = safe_text(without_stale_title(contents.text), mask_secrets=mask_secrets)
        # None where nothing changed, since a value that held its key would keep it alive.
        known[mask_secrets] = None if text == contents.text else Contents(text, contents.stamp)
    return known[mask_secrets] or contents
