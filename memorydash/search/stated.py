"""What the person typed that may hold a rule."""

from typing import NamedTuple, cast

import numpy as np

from memorydash.hub.catalog import SavedSession
from memorydash.search.cues import OBJECTION, RULE, STANDING_RULE
from memorydash.search.index import index_of
from memorydash.search.layout import distinct
from memorydash.search.origins import Listing
from memorydash.search.passages import Kind, Passage
from memorydash.search.view import View

NEWEST = 1200  # of each sort, which bounds the work in a hub of any size
SHORT_MESSAGE = 500  # characters of English


class Stated(NamedTuple):
    session: SavedSession
    passage: Passage
    in_short_message: bool
    objects: bool  # to what the agent had done


def stated_by_user(listing: Listing) -> list[Stated]:
    """Newest first, and none from a skipped session."""
    catalog = listing.catalog

    def ask(view: View) -> list[Stated]:
        allowed = ~view.notes()
        allowed[view.files_named(catalog.skips)] = False
        typed = np.flatnonzero((view.kind == Kind.USER) & allowed[view.file])
        cues, is_short = view.cues[typed], view.message_weights(typed) <= SHORT_MESSAGE
        sorts = (cues & STANDING_RULE > 0, cues & RULE > 0, is_short)
        chosen = distinct(np.concatenate([np.flatnonzero(sort)[-NEWEST:] for sort in sorts]))[::-1]
        return [
            Stated(cast(SavedSession, view.origin(int(view.file[place]))), passage, bool(short), bool(cue & OBJECTION))
            for (place, passage), short, cue in zip(
                view.passages(typed[chosen]).items(), is_short[chosen], cues[chosen], strict=True
            )
        ]

    return index_of(catalog.hub).ask(listing, ask, wait=True)
