"""Finds secrets by our own rules, and by the Kingfisher scanner, whose online validation is never called."""

import threading
from functools import cache
from importlib import import_module
from typing import Any

from memorydash.dialog.markers import BLANK, Span, fold
from memorydash.dialog.secrets.by_name import named_spans
from memorydash.dialog.secrets.by_place import placed_spans
from memorydash.dialog.secrets.by_shape import shaped_spans
from memorydash.dialog.secrets.in_tables import table_spans
from memorydash.dialog.secrets.loose_passwords import generated_spans, nearby_spans
from memorydash.dialog.secrets.values import is_placeholder

_loading = threading.Lock()


def secret_spans(text: str) -> list[Span]:
    """Each rule starts from a plain substring search, since most text has nothing for it."""
    lower = fold(text)
    exact = [*named_spans(text, lower), *placed_spans(text, lower), *table_spans(text, lower)]
    # A name or a place tells better where a value starts, as in `-pSECRET`.
    taken = {position for span in exact for position in range(*span)}
    loose = [*generated_spans(text), *nearby_spans(text, lower)]
    return [*shaped_spans(text), *exact, *(span for span in loose if taken.isdisjoint(range(*span)))]


def scanner() -> Any:
    """Compiling the rules takes seconds the first time on a machine, so the server asks for this early."""
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> Any:
    return import_module("kingfisher_sdk").Scanner(base64=False)


def scanned_secrets(text: str) -> list[str]:
    values = dict.fromkeys(finding.secret for finding in scanner().scan(text) if finding.visible)
    return [value for value in values if len(value) >= 12 and not (_is_left_to_rules(value) or is_placeholder(value))]


def _is_left_to_rules(value: str) -> bool:
    """The scanner may name a whole address, of which only the password is secret, or what is masked already."""
    return ("://" in value and "@" in value) or BLANK in value
