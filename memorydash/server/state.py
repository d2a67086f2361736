"""The state folder, made ready for use."""

import secrets
import sqlite3
import zlib
from contextlib import closing

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock

from memorydash.files import write_atomically


def prepare_state() -> None:
    folder = settings.STATE_DIR
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    migrations = sorted(path.name for path in (settings.PACKAGE_DIR / "migrations").glob("0*.py"))
    schema = zlib.crc32(f"{django.__version__} {migrations}".encode()) >> 1
    # Asking Django whether anything is left to migrate would add a fifth to start-up.
    with (
        FileLock(folder / "migrate.lock"),
        closing(sqlite3.connect(connection.settings_dict["NAME"])) as db,
    ):
        if db.execute("PRAGMA user_version").fetchone()[0] != schema:
            call_command("migrate", verbosity=0, skip_checks=True)
            db.execute(f"PRAGMA user_version={schema}")


def secret_key() -> str:
    path = settings.STATE_DIR / "secret.key"
    if not path.exists():
        write_atomically(path, secrets.token_urlsafe(50).encode(), mode=0o600)
    return str(path.read_text())
