"""Finds what must not be saved unless a person puts it back."""

from collections.abc import Sequence

from memorydash.curation.draft import Withheld
from memorydash.dialog.messages import Log
from memorydash.dialog.pairing import LoggedExchange
from memorydash.workspaces.pausing import said_while_paused
from memorydash.workspaces.session import Session


def withheld_in(session: Session, log: Log, logged: Sequence[LoggedExchange], shared: int = 0) -> dict[str, Withheld]:
    """`shared` is how many of the log's first messages are saved with a fork or a parent."""
    paused, withheld = said_while_paused(session, log), {}
    for one in logged:
        if rewound_at := log.rewound.get(one.positions[0]):
            later = (other.id for other in logged if other.positions[0] >= rewound_at)
            withheld[one.id] = Withheld("rewound", len(one.answers), next(later, ""))
        elif places := [place for place, position in enumerate(one.positions) if position in paused]:
            withheld[one.id] = Withheld("paused", places[-1])
        elif one.positions[0] < shared:
            withheld[one.id] = Withheld("inherited", len(one.answers))
    return withheld
