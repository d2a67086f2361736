"""Our own copies of what was said: the ledgers, the database, the search indexes and the server's log."""

import re
import time
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import decode
from memorydash.forgetting.files import Found
from memorydash.forgetting.redaction import Redactor
from memorydash.hub.document import Document, parse
from memorydash.hub.ledger import digest, ledger_keys, read_ledger, write_ledger
from memorydash.hub.writer import Change
from memorydash.models import MutedPassage
from memorydash.presence import exists
from memorydash.search.origins import prepare
from memorydash.search.passages import Kind, Passage, cut, exchange_passages

# Of every workspace, since the global notes reach them all. Paths stay, or the projects would be lost.
TEXT_FIELDS = {
    "memorydash.Session": ("title", "detail", "refused"),
    "memorydash.Receipt": ("text", "sources", "notices", "recalled"),
    "memorydash.MutedPassage": ("opening",),
    "admin.LogEntry": ("object_repr", "change_message"),
}
# In a receipt's rows: a source's kind or role, and a passage's id.
CODE = re.compile(r"notes|briefing|recalled|recent|handoff|own|summary|listed|[0-9a-f]{16}")
SESSION_ID = re.compile(r"[\w.-]+/[^/]+\.md")
PATIENCE = 10  # seconds


def in_ledgers(hub: Path, redactor: Redactor, changes: Sequence[Change], *, dry_run: bool) -> Found:
    """`changes` are those of the hub's files."""
    found, digests = Found(), {digest(change.before): digest(change.data) for change in changes}
    for key in ledger_keys(hub):
        old = read_ledger(hub, key)
        file = {"path": Redactor(redactor.forgotten).path(old.path), "digest": digests.get(old.digest, old.digest)}
        new = old.changed_by(redactor.text).updated(**file)
        found.add(_("Kept for Put back, or behind a summary: %s") % (old.path or key), redactor)
        if new != old and not dry_run:
            write_ledger(hub, key, new)
    return found


def in_state(redactor: Redactor, *, dry_run: bool) -> Found:
    found = Found()
    for label, fields in TEXT_FIELDS.items():
        rows, changed = apps.get_model(label).objects, {}
        for key, *values in rows.values_list("pk", *fields).iterator():
            if (new := _redacted(values, redactor)) != values:
                changed[key] = dict(zip(fields, new, strict=True))
        found.add(_("The database: %s") % label.partition(".")[2], redactor)
        if not dry_run:
            with transaction.atomic():
                for key, row in changed.items():
                    rows.filter(pk=key).update(**row)
    if exists(log := settings.STATE_DIR / "server.log"):
        new_log = redactor.contents(log.name, old_log := log.read_bytes())
        found.add(str(log), redactor)
        if new_log != old_log and not dry_run:
            log.write_bytes(new_log)  # in place, since a server has it open
    return found


def erase_remains() -> None:
    """SQLite keeps deleted text in free pages and in its write-ahead log. The indexes are built again when needed."""
    for path in settings.STATE_DIR.glob("index/*"):
        path.unlink(missing_ok=True)
    give_up = time.monotonic() + PATIENCE
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > give_up:
                message = _("Another program is reading memorydash's database. Close it, then forget again.")
                raise Refusal(message, 503)


def keep_muted(changes: Sequence[Change], *, mask_secrets: bool) -> None:
    """A passage is known by its text, so one that was muted has a new id after these changes."""
    muted = list(MutedPassage.objects.all())
    for change in changes if muted else ():
        old, new = (set(passages_in(data or b"", mask_secrets)) for data in (change.before, change.data))
        gone = {passage.id: passage for passage in old - new}
        for row in [row for row in muted if row.passage in gone]:
            was = gone[row.passage]
            alike = {one.id: SequenceMatcher(None, was.text, one.text) for one in new - old if one.number == was.number}
            if alike:
                row.passage = max((match.ratio(), passage) for passage, match in alike.items())[1]
                MutedPassage.objects.filter(workspace=row.workspace, passage=row.passage).delete()
                row.save()


def passages_in(data: bytes, mask_secrets: bool) -> Iterator[Passage]:
    document = parse(text := decode(data))
    document = (document if document.source else Document(lead=text)).changed_by(
        lambda part: prepare(part, mask_secrets=mask_secrets)
    )
    yield from (Passage(0, Kind.LEAD, *part) for part in cut(document.lead))
    for number, (question, answer, _model) in enumerate(document.exchanges, 1):
        yield from exchange_passages(number, question, answer)


def _redacted(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, list):
        return [_redacted(item, redactor) for item in value]
    if not isinstance(value, str) or CODE.fullmatch(value):
        return value
    return redactor.name(value) if SESSION_ID.fullmatch(value) else redactor.text(value)
