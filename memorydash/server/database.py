"""Sets a damaged database aside, and fills a new one with what can be recovered."""

import logging
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from django.db import connection

from memorydash.errors import Refusal
from memorydash.presence import exists
from memorydash.workspaces.set_aside import databases_folder
from memorydash.workspaces.spare import restore_from_spare, spare_file

UNRECOVERED = "not-yet-recovered"  # a file beside the copy, so that a kill loses nothing
SIGN_IN_TABLES = ("auth_user", "django_session")
logger = logging.getLogger(__name__)


def database_file() -> Path:
    return Path(connection.settings_dict["NAME"])


def is_damaged() -> bool:
    """One that is only locked, or on a full disk, is not."""
    if not exists(path := database_file()):
        return False
    if not path.stat().st_size:
        return exists(spare_file())  # or it is just new
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except UnicodeDecodeError:  # SQLite's complaint quotes the damage
        return True
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return True
        raise


def set_aside() -> None:
    connection.close()
    folder = databases_folder() / datetime.now().strftime("%Y-%m-%d_%H%M%S_%f")
    folder.mkdir(parents=True)
    (folder / UNRECOVERED).touch()
    for ending in ("-wal", "-shm", ""):  # the log first, or it could be applied to the new database
        with suppress(FileNotFoundError):
            shutil.move(f"{database_file()}{ending}", folder)
    logger.warning("memorydash's database was damaged and is rebuilt. The damaged one is kept in %s.", folder)


def recover() -> None:
    """Into a database that has been migrated."""
    for marker in databases_folder().glob(f"*/{UNRECOVERED}"):
        with closing(sqlite3.connect(database_file(), isolation_level=None)) as db:
            _copy_readable_rows(marker.with_name(database_file().name), db)
            try:
                restore_from_spare()
            except Refusal as refusal:
                logger.warning("%s", refusal)
            while orphans := db.execute("PRAGMA foreign_key_check").fetchall():
                for table, row, *_parent in orphans:
                    db.execute(f"DELETE FROM {table} WHERE rowid = ?", [row])
        marker.unlink()


def _copy_readable_rows(damaged: Path, db: sqlite3.Connection) -> None:
    tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    db.execute("BEGIN")
    for table in (name for name in tables if name.startswith("memorydash_") or name in SIGN_IN_TABLES):
        with (
            suppress(sqlite3.DatabaseError, UnicodeDecodeError),
            closing(sqlite3.connect(f"{damaged.as_uri()}?mode=ro", uri=True)) as old,
        ):
            old.execute("PRAGMA writable_schema=ON")  # which makes it read a file that was cut short
            rows = old.execute(f"SELECT * FROM {table}")
            columns = [f'"{column[0]}"' for column in rows.description]
            places = ", ".join("?" * len(columns))
            db.executemany(f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({places})", rows)
    db.execute("COMMIT")
