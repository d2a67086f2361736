"""Values that change when a tab should be drawn again, and cost only a few stats and one query."""

import time

from django.db.models import Max

from memorydash.files import stamp
from memorydash.harnesses.dsh.homes import find_log
from memorydash.hub.discovery import git_folder
from memorydash.hub.naming import session_key
from memorydash.models import Session
from memorydash.workspaces.workspace import Place

REDRAW_EVERY = 60  # seconds, for "Saved 2 minutes ago"


def versions_of(place: Place) -> dict[str, str]:
    record = Session.objects.filter(pk=place.caller.session_id).annotate(last=Max("receipts"))
    active, state, receipt = record.values_list("active", "state", "last").first() or (None, None, None)
    values = {"hub": _hub(place), "session": (*_session(place), active, state, receipt), "given": receipt}
    return {name: str(hash(value)) for name, value in values.items()}


def _hub(place: Place) -> tuple[object, ...]:
    """For the header's controls, which should not be redrawn under the user's hand for less."""
    shape: tuple[object, ...] = ()
    if place.hub:
        catalog = place.catalog()
        shape = (catalog.current_name, *(checkpoint.name for checkpoint in catalog.checkpoints))
    return place.hub, place.paused, place.needs_consent, shape


def _session(place: Place) -> list[object]:
    caller = place.caller
    watched: list[object] = [
        int(time.time() // REDRAW_EVERY),
        place.settings.save_every_turn,
        place.paused,
        place.needs_consent,
    ]
    if place.hub:
        catalog = place.catalog()
        own = catalog.with_key(session_key(caller.session_id))
        watched += [
            *catalog.stamps.values(),
            own and stamp(own.path),
            stamp(git_folder(place.hub) / "logs/HEAD"),
        ]
    if caller.session_id and (log := find_log(caller.dsh_home, caller.session_id)):
        watched.append(stamp(log))
    return watched
