"""Finds secrets by our own rules, and by the Kingfisher scanner, whose online validation is never called."""

import threading
from functools import cache

lazy from kingfisher_sdk import Scanner  # slow to load, and only a save needs it

from memorydash.dialog.markers import BLANK, Span, fold
from memorydash.dialog.secrets import by_name, by_place, by_shape, in_tables, loose_passwords
from memorydash.dialog.secrets.cues import Cues
from memorydash.dialog.secrets.values import is_placeholder

CUES = Cues({*by_name.CUES, *by_place.CUES, *in_tables.CUES, *loose_passwords.CUES})
SHORTEST_SCANNED = 12

_loading = threading.Lock()


def secret_spans(text: str) -> list[Span]:
    """Each rule starts from a plain substring search, since most text has nothing for it."""
    shaped, loose = [*by_shape.shaped_spans(text)], [*loose_passwords.generated_spans(text)]
    if not (cues := CUES.found_in(lower := fold(text))):
        return shaped + loose
    rules = (by_name.named_spans, by_place.placed_spans, in_tables.table_spans)
    exact = [span for rule in rules for span in rule(text, lower, cues)]
    loose += loose_passwords.nearby_spans(text, lower, cues)
    # A name or a place tells better where a value starts, as in `-pSECRET`.
    taken = {position for span in exact for position in range(*span)}
    return [*shaped, *exact, *(span for span in loose if taken.isdisjoint(range(*span)))]


def scanner() -> Scanner:
    """Compiling the rules takes seconds the first time on a machine, so the server asks for this early."""
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> Scanner:
    return Scanner(base64=False)


def scanned_secrets(text: str) -> list[str]:
    findings = scanner().scan(text) if len(text) >= SHORTEST_SCANNED else ()
    values = dict.fromkeys(one.secret for one in findings if one.visible and len(one.secret) >= SHORTEST_SCANNED)
    return [value for value in values if not (_is_left_to_rules(value) or is_placeholder(value))]


def _is_left_to_rules(value: str) -> bool:
    """The scanner may name a whole address, of which only the password is secret, or what is masked already."""
    return ("://" in value and "@" in value) or BLANK in value
