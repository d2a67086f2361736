"""Replaces secrets and <private> spans, and remembers them so that they are hidden wherever they are repeated."""

from memorydash.dialog.known import hide, remember
from memorydash.dialog.markers import MASK, PRIVATE, SECRET, STRUCTURE, blank_markers, replace_spans
from memorydash.dialog.private import closed_spans, private_spans, telling_parts
from memorydash.dialog.secret_rules import scanned_secrets, secret_spans

__all__ = ["MASK", "PRIVATE", "SECRET", "count_masks", "hide", "mask", "mask_outgoing"]

# Masking one value changes what stands beside the next, so a changed text is read again.
READINGS = 5


def mask(text: str, known: list[str], *, secrets: bool) -> str:
    """Appends to `known` what must be hidden in the rest of the session. Only `hide` can read its entries."""
    scanned = scanned_secrets(blank_markers(text)) if secrets else []
    for _ in range(READINGS):
        before, text = text, hide(_mask_found(text, known, scanned, secrets=secrets), known)
        if text == before:
            break
        scanned = []
    return text


def mask_outgoing(text: str, *, secrets: bool) -> str:
    """For a whole file that others wrote. Its messages are masked one by one, and without the slow-loading scanner."""
    known: list[str] = []
    parts = STRUCTURE.split(_close_at_headings("\n" + text))
    for _ in range(READINGS):
        masked = [_mask_found(message, known, [], secrets=secrets) for message in parts[::2]]
        masked = [hide(message, known) for message in masked]
        if masked == parts[::2]:
            break
        parts[::2] = masked
    return "".join(parts)[1:]


def count_masks(text: str) -> int:
    return len(MASK.findall(text))


def _mask_found(text: str, known: list[str], scanned: list[str], *, secrets: bool) -> str:
    plain = blank_markers(text)
    private, secret = private_spans(plain), secret_spans(plain) if secrets else []
    if not (private or secret or scanned):
        return text
    remember(known, [*scanned, *(plain[start:end] for start, end in secret)], SECRET)
    remember(known, [part for start, end in private for part in telling_parts(plain[start:end])], PRIVATE)
    return replace_spans(text, [*((span, PRIVATE) for span in private), *((span, SECRET) for span in secret)])


def _close_at_headings(text: str) -> str:
    """A private span with headings inside it becomes one span under each."""
    spans = closed_spans(text)
    return replace_spans(
        text, [((start, end), STRUCTURE.sub(r"</private>\1\n<private>", text[start:end])) for start, end in spans]
    )
