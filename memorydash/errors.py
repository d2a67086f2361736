"""The errors that every door shows to its caller."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError
from django.utils.translation import gettext as _


class Refusal(Exception):
    """Says what happened and what to do. The status is 4xx, or 503 where trying again may help."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class NotFound(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(message, 404)


class NoLog(NotFound):
    """The harness has written no log for the session, as before its first prompt."""


class FolderGone(NotFound):
    """The workspace's folder was moved or deleted."""


@contextmanager
def storage_errors_as_refusals() -> Iterator[None]:
    """Turn trouble with the disk or the database into a Refusal."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or str(error)
        message = _("%s. Check free space and permissions, then try again.") % cause
        raise Refusal(message, 503) from error
    except (DatabaseError, sqlite3.Error) as error:
        message = _(
            "memorydash cannot use its database (%s). Close other programs that have it open, "
            "check free space, then try again."
        )
        raise Refusal(message % error, 503) from error
