"""Masks, in what was saved earlier, the values that the session has since revealed to be secret."""

from dataclasses import replace

from memorydash.curation.evidence import Evidence
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.marks import WRITTEN
from memorydash.hub.document import Document
from memorydash.hub.ledger import Ledger


def rehidden_evidence(evidence: Evidence, dialog: Dialog, ledger: Ledger) -> Evidence:
    def rehidden(document: Document) -> Document:
        if not WRITTEN.fullmatch(document.source):  # masked by older rules, or not at all
            return document.changed_by(dialog.clean)
        # Only when there is a new value, so that a person can undo a mask that was wrong.
        return document.changed_by(dialog.hide) if ledger.hidden != len(dialog.hidden) else document

    buffer = evidence.old_buffer and evidence.old_buffer.changed_by(dialog.hide)
    return replace(
        evidence, document=rehidden(evidence.document), old_buffer=buffer, steps=tuple(map(rehidden, evidence.steps))
    )


def rehidden_ledger(ledger: Ledger, dialog: Dialog) -> Ledger:
    if ledger.hidden == len(dialog.hidden):
        return ledger
    return ledger.changed_by(dialog.hide).updated(hidden=len(dialog.hidden))
