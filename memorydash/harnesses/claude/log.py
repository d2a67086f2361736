"""Reads what was said from a session's transcript."""

from pathlib import Path

from memorydash.dialog.messages import Header, Log
from memorydash.errors import Refusal


def read_header(path: Path) -> Header:
    raise Refusal(f"The log {path} cannot be read yet.", 422)


def read_log(path: Path, size: int | None = None) -> Log:
    raise Refusal(f"The log {path} cannot be read yet.", 422)


def list_forks(home: str) -> dict[str, str]:
    return {}
