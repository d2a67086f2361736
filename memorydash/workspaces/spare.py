"""A spare copy of the settings and pauses in the database, from which a damaged one is rebuilt."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import serializers
from django.db import IntegrityError

from memorydash.files import write_atomically
from memorydash.formats import Versioned
from memorydash.models import Configuration, Connection, MutedPassage, Origin, Pause, Workspace

MODELS = (Configuration, Workspace, Pause, Connection, Origin, MutedPassage)


class Spare(Versioned, frozen=True):
    rows: list[dict[str, Any]]  # as Django serialises them


def spare_file() -> Path:
    return Path(settings.STATE_DIR, "settings.spare.json")


def keep_spare() -> None:
    rows = json.loads(serializers.serialize("json", [row for model in MODELS for row in model.objects.all()]))
    for row in rows:
        row["fields"].pop("opening", None)  # a muted passage's text, which forgetting would have to reach
    write_atomically(spare_file(), Spare(rows=rows).as_bytes(), mode=0o600)


def restore_from_spare() -> None:
    """Adds the rows that the database lacks."""
    spare = Spare.read(spare_file()) or Spare(rows=[])
    for row in serializers.deserialize("json", json.dumps(spare.rows), ignorenonexistent=True):
        with suppress(IntegrityError):
            row.save(force_insert=True)
