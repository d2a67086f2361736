"""Finds what must not be saved unless a person puts it back."""

from collections.abc import Sequence
from dataclasses import replace

from memorydash.curation.draft import Withheld
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.messages import Log
from memorydash.dialog.pairing import LoggedExchange
from memorydash.saving.families import Families
from memorydash.workspaces.pausing import said_while_paused
from memorydash.workspaces.session import Session


def withheld_in(session: Session, log: Log, logged: Sequence[LoggedExchange], shared: int = 0) -> dict[str, Withheld]:
    """`shared` is how many of the log's first messages are saved with a fork or a parent."""
    paused, withheld = said_while_paused(session, log), {}
    rewound = Families(session.home).rewound_for_all(log)
    for one in logged:
        if rewound_at := rewound.get(one.positions[0]):
            later = (other.id for other in logged if other.positions[0] >= rewound_at)
            withheld[one.id] = Withheld("rewound", len(one.answers), next(later, ""))
        elif places := [place for place, position in enumerate(one.positions) if position in paused]:
            withheld[one.id] = Withheld("paused", places[-1])
        elif one.positions[0] < shared:
            withheld[one.id] = Withheld("inherited", len(one.answers))
    return withheld


def without_paused_todos(session: Session, dialog: Dialog) -> Dialog:
    """Each list of todos repeats the open ones, and so would carry those made during a pause out of it."""
    lists = {at: one.work for at, one in enumerate(dialog.messages) if one.work and one.work.todos}
    if not lists or not (paused := said_while_paused(session, dialog.log)):
        return dialog
    messages, first_at = list(dialog.messages), dict[str, int]()
    for at, work in lists.items():
        todos = tuple(todo for todo in work.todos or () if first_at.setdefault(todo, at) not in paused)
        if at not in paused:
            messages[at] = messages[at]._replace(work=replace(work, todos=todos or None))
    return replace(dialog, messages=tuple(messages))
