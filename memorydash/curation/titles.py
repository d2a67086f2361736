"""Chooses a saved session's title: the harness's, the person's, or the start of its text."""

from memorydash.curation.draft import Draft
from memorydash.curation.removed import kept_title
from memorydash.dialog.cleaning import Dialog
from memorydash.hub.document import LONGEST_TITLE, Document
from memorydash.hub.ledger import digest


def title_of(dialog: Dialog, draft: Draft) -> str:
    """The file keeps its own, which a person may have edited, until the harness has another."""
    return dialog.clean(draft.title) if offer_digest(dialog, draft) == draft.titled else _offered_title(dialog, draft)


def offer_digest(dialog: Dialog, draft: Draft) -> str:
    """Of the harness's own words, since masking or forgetting a part of them makes no new title."""
    return digest((_offered_title(dialog, draft) and dialog.log.title).encode(errors="replace"))


def _offered_title(dialog: Dialog, draft: Draft) -> str:
    """The harness's title for the session, if it may be kept."""
    title = dialog.log.title and " ".join(dialog.clean(dialog.log.title[:10_000]).replace("`", "'").split())
    return kept_title(draft, title[:LONGEST_TITLE].rstrip(), dialog.log.title_sources)


def shown_title(dialog: Dialog, draft: Draft) -> str:
    return title_of(dialog, draft) or Document(tuple(entry.exchange for entry in draft.entries[:1]), draft.lead).title
