"""The record of what each session was given."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import connection
from django.utils.translation import gettext_noop

from memorydash.dialog.cleaning import prompt_digest
from memorydash.giving.frame import Memory, Source
from memorydash.models import Receipt
from memorydash.workspaces.records import if_database_allows, record_session
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

TEXTS_KEPT = 200
STARTS = ("startup", "resume", "compact")
# Why a start gave nothing. It is kept among the receipt's notices, since the cause may be gone when someone looks.
PAUSED = gettext_noop("Nothing: the workspace was paused.")
LOADING_OFF = gettext_noop("Nothing: loading memory was off in Settings.")
NONE_APPLIED = gettext_noop("Nothing: no notes or saved sessions applied within the budget.")
# Each prompt runs these, and having Django compose them would take a fifth of its time.
MARK_ACTIVE = "UPDATE memorydash_session SET active = %s WHERE id = %s AND workspace_id = %s"
ADD_RECEIPT = """INSERT INTO memorydash_receipt
    (session_id, given, reason, prompt, tokens, text, sources, notices, recalled)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)"""
READ_RECEIPTS = "SELECT reason, sources FROM memorydash_receipt WHERE session_id = %s ORDER BY id DESC"


def with_receipt(session: Session, reason: str, memory: Memory, prompt: str = "") -> Memory:
    """Record it. The memory comes back with a notice if that failed."""
    if not session.id:  # an MCP client, of whose conversation we know nothing
        return memory
    why = [_why_no_memory(session.workspace)] if reason in STARTS and not memory.text else []
    lists = map(json.dumps, (memory.sources, [*why, *memory.notices], memory.recalled))
    now, digest = datetime.now(), prompt and prompt_digest(prompt)
    with if_database_allows() as trouble, connection.cursor() as db:
        if reason != "prompt" or not db.execute(MARK_ACTIVE, [now, session.id, session.workspace.record.pk]).rowcount:
            record_session(session)
        db.execute(ADD_RECEIPT, [session.id, now, reason, digest, memory.tokens, memory.text, *lists])
    return replace(memory, notices=(*memory.notices, *trouble))


def _why_no_memory(workspace: Workspace) -> str:
    if workspace.paused:
        return PAUSED
    return NONE_APPLIED if workspace.settings.load_at_start else LOADING_OFF


def why_nothing(receipt: Receipt) -> str:
    """In English. Empty where it was not recorded."""
    return next((why for why in (PAUSED, LOADING_OFF, NONE_APPLIED) if why in receipt.notices), "")


def was_started(session: Session) -> bool:
    return Receipt.objects.filter(session=session.id, reason__in=STARTS).exists()


def sources_of(rows: list[list[object]]) -> list[Source]:
    return [Source(*row) for row in rows]  # type: ignore[arg-type]


@dataclass(frozen=True)
class InContext:
    """What a session was given that the model can still see."""

    given: Sequence[tuple[str, Sequence[Source]]]  # each with its reason, newest first

    @classmethod
    def of(cls, session: Session) -> InContext:
        return cls([]).after(session.id)

    def after(self, session_id: str) -> InContext:
        """With what that session was given before this, back to its last compaction."""
        given = list(self.given)
        reasons = {reason for reason, _sources in given}
        with connection.cursor() as db:
            receipts = db.execute(READ_RECEIPTS, [session_id]).fetchall()
        for reason, rows in receipts:
            if "compact" in reasons:
                break
            if reason not in STARTS or reasons.isdisjoint(STARTS) or reason == "compact":
                given.append((reason, sources_of(json.loads(rows))))
                reasons.add(reason)
        return InContext(given)

    @property
    def sources(self) -> list[Source]:
        return [source for _reason, sources in self.given for source in sources]

    @property
    def passages(self) -> set[str]:
        return {passage for source in self.sources for passage in source.passages}

    @property
    def recalled_passages(self) -> set[str]:
        return InContext([(reason, sources) for reason, sources in self.given if reason not in STARTS]).passages

    @property
    def recalled_later(self) -> int:
        return sum(source.tokens for reason, sources in self.given if reason == "prompt" for source in sources)


def forget_old_texts() -> None:
    """The sources stay. The harness's own log keeps the text."""
    with_text = Receipt.objects.exclude(text="")
    if oldest_kept := with_text.order_by("-pk").values_list("pk", flat=True)[TEXTS_KEPT - 1 : TEXTS_KEPT]:
        with_text.filter(pk__lt=oldest_kept[0]).update(text="", recalled=[])
