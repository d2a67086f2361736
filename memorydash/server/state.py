"""The state folder, made ready for use."""

import secrets
import sqlite3
import zlib
from contextlib import closing

import django
from django.conf import settings
from django.core.management import call_command
from django.utils.translation import gettext as _
from filelock import FileLock

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.presence import exists
from memorydash.server import database
from memorydash.server.control import stop_running
from memorydash.server.process import this_server
from memorydash.workspaces.spare import keep_spare, spare_file


def prepare_state() -> None:
    folder = settings.STATE_DIR
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    migrations = sorted(path.name for path in (settings.PACKAGE_DIR / "migrations").glob("0*.py"))
    schema = zlib.crc32(f"{django.__version__} {migrations}".encode()) >> 1
    with FileLock(folder / "migrate.lock"):
        if database.is_damaged():
            if this_server.address.url:
                raise restart_to_rebuild()
            stop_running()  # it would go on writing to the file that is set aside
            database.set_aside()
        with closing(sqlite3.connect(database.database_file())) as db:
            # Asking Django whether anything is left to migrate would add a fifth to start-up.
            if db.execute("PRAGMA user_version").fetchone()[0] != schema:
                call_command("migrate", verbosity=0, skip_checks=True)
                db.execute(f"PRAGMA user_version={schema}")
        database.recover()
        if not exists(spare_file()):
            keep_spare()


def restart_to_rebuild() -> Refusal:
    """For a server that finds its database damaged. Only a new process is rid of every thread's connection."""
    this_server.end(restart=True)
    return Refusal(_("memorydash's database is damaged, and is being rebuilt. Try again in a few seconds."), 503)


def secret_key() -> str:
    path = settings.STATE_DIR / "secret.key"
    if not exists(path):
        write_atomically(path, secrets.token_urlsafe(50).encode(), mode=0o600)
    return str(path.read_text())
