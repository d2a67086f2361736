"""Keeps what a person had forgotten from coming back out of a log, a ledger or an older version of a file."""

from dataclasses import dataclass, field, replace
from typing import override

from memorydash.caching import Cache
from memorydash.curation.evidence import Evidence
from memorydash.dialog.cleaning import CACHED_CHARACTERS, Dialog
from memorydash.dialog.forgotten import Forgotten
from memorydash.dialog.messages import Message
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.ledger import Ledger
from memorydash.workspaces.workspace import Workspace


@dataclass(frozen=True)
class RedactedDialog(Dialog):
    """Redacted after it was masked, since a forgotten word may be what shows a value to be secret."""

    forgotten: Forgotten = field(default_factory=Forgotten)
    originals: tuple[Message, ...] = ()

    @override
    def clean(self, text: str) -> str:
        return self.forgotten.redact(super().clean(text))


_dialogs: Cache[tuple[str, Forgotten], RedactedDialog] = Cache(
    CACHED_CHARACTERS, lambda dialog: min(dialog.log.characters + 2000, CACHED_CHARACTERS // 4)
)


def redacted_dialog(dialog: Dialog, workspace: Workspace) -> Dialog:
    forgotten = forgotten_in(workspace)
    if not forgotten.marks or (isinstance(dialog, RedactedDialog) and dialog.forgotten == forgotten):
        return dialog

    def redact_new_messages(known: RedactedDialog | None) -> RedactedDialog:
        done = known.messages if known and dialog.messages[: len(known.messages)] == known.originals else ()
        messages = (*done, *(_redacted(message, forgotten) for message in dialog.messages[len(done) :]))
        return replace(
            RedactedDialog(**vars(dialog)), messages=messages, forgotten=forgotten, originals=dialog.messages
        )

    return _dialogs.get((dialog.log.header.id, forgotten), lambda _known: False, redact_new_messages)


def redacted_text(dialog: Dialog, text: str) -> str:
    return dialog.forgotten.redact(text) if isinstance(dialog, RedactedDialog) else text


def redacted_past(dialog: Dialog, evidence: Evidence, ledger: Ledger) -> tuple[Evidence, Ledger]:
    """An editor's old buffer may have the text, and so may the history or the ledger of a teammate's clone."""
    if not isinstance(dialog, RedactedDialog):
        return evidence, ledger
    redact = dialog.forgotten.redact
    buffer = evidence.old_buffer and evidence.old_buffer.changed_by(redact)
    document, *steps = (version.changed_by(redact) for version in (evidence.document, *evidence.steps))
    document = replace(document, branch=redact(document.branch))
    return replace(evidence, document=document, old_buffer=buffer, steps=tuple(steps)), ledger.changed_by(redact)


def _redacted(message: Message, forgotten: Forgotten) -> Message:
    work = message.work and message.work.changed_by(forgotten.redact)
    return message._replace(text=forgotten.redact(message.text), work=work)
