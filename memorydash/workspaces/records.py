"""The database's notes about sessions. Memory works without them, so a hook never fails for their sake."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import DatabaseError

from memorydash.giving.frame import Memory
from memorydash.models import Receipt, Session, Workspace
from memorydash.workspaces.workspace import Place

TEXTS_KEPT = 200
logger = logging.getLogger(__name__)


@contextmanager
def if_possible(notices: list[str]) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        notices.append(f"The Memory tab will not show this: memorydash cannot write to its database ({error}).")
        logger.warning(notices[-1])


def stored_workspace(place: Place) -> Workspace:
    return Workspace.objects.get_or_create(path=place.workspace.path)[0]


def note_session(place: Place, **fields: Any) -> None:
    caller = place.caller
    workspace_id = place.workspace.pk or stored_workspace(place).pk
    fields = {
        "cwd": caller.cwd,
        "dsh_home": caller.dsh_home,
        "hub": caller.hub,
        "active": datetime.now(),
        **fields,
    }
    Session.objects.bulk_create(
        [Session(id=caller.session_id, workspace_id=workspace_id, **fields)],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["workspace", *fields],
    )


def note_given(place: Place, reason: str, memory: Memory, notices: list[str]) -> None:
    with if_possible(notices):
        note_session(place)
        Receipt.objects.create(
            session_id=place.caller.session_id,
            given=datetime.now(),
            reason=reason,
            tokens=memory.tokens,
            sources=memory.sources,
            notices=memory.notices,
            text=memory.text,
        )


def forget_old_texts() -> None:
    """The sources stay. The harness's own log keeps the text."""
    if oldest_kept := Receipt.objects.order_by("-pk").values_list("pk", flat=True)[TEXTS_KEPT - 1 : TEXTS_KEPT]:
        Receipt.objects.filter(pk__lt=oldest_kept[0]).exclude(text="").update(text="")
