"""The record of what each session was given."""

from dataclasses import replace
from datetime import datetime

from memorydash.giving.frame import Memory, Source
from memorydash.models import Receipt
from memorydash.workspaces.records import if_database_allows, record_session
from memorydash.workspaces.session import Session

TEXTS_KEPT = 200


def with_receipt(session: Session, reason: str, memory: Memory) -> Memory:
    """Record it. The memory comes back with a notice if that failed."""
    with if_database_allows() as trouble:
        record_session(session)
        Receipt.objects.create(
            session_id=session.id,
            given=datetime.now(),
            reason=reason,
            tokens=memory.tokens,
            sources=memory.sources,
            notices=memory.notices,
            text=memory.text,
        )
    return replace(memory, notices=(*memory.notices, *trouble))


def was_started(session: Session) -> bool:
    return Receipt.objects.filter(session=session.id).exclude(reason="load").exists()


def sources_of(rows: list[list[object]]) -> list[Source]:
    return [Source(*row) for row in rows]  # type: ignore[arg-type]


def sources_in_context(session: Session) -> list[Source]:
    """What the model can still see: the last session start, and the loads since."""
    sources: list[Source] = []
    for reason, rows in Receipt.objects.filter(session=session.id).order_by("-pk").values_list("reason", "sources"):
        sources += sources_of(rows)
        if reason != "load":
            break
    return sources


def forget_old_texts() -> None:
    """The sources stay. The harness's own log keeps the text."""
    if oldest_kept := Receipt.objects.order_by("-pk").values_list("pk", flat=True)[TEXTS_KEPT - 1 : TEXTS_KEPT]:
        Receipt.objects.filter(pk__lt=oldest_kept[0]).exclude(text="").update(text="")
