"""Reads what was said from a Claude Code transcript."""

from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memorydash.dialog.messages import Header, Log
from memorydash.errors import Refusal
from memorydash.harnesses.claude.homes import list_logs
from memorydash.harnesses.claude.records import RecordReader
from memorydash.harnesses.lines import LONGEST_LINE, Unreadable
from memorydash.harnesses.logs import opened, read_with
from memorydash.harnesses.reader import time_of

WITHOUT_SESSION_ID = ("summary", "file-history-snapshot")


class Opening(NamedTuple):
    header: Header
    root: str  # the id of the conversation's first record, which a fork copies


class NothingSaid(Exception):
    """The transcript has no record of the conversation yet."""


def read_header(path: Path) -> Header:
    try:
        return _opening(path).header
    except NothingSaid:
        return Header(path.stem, "", path.stat().st_mtime, parent="", subagent=False)


def read_log(path: Path, size: int | None = None) -> Log:
    return read_with(_start, path, size)


def list_forks(home: str) -> dict[str, str]:
    """`--fork-session` does not name the parent, so the oldest session with the same first record stands for it."""
    openings = []
    for log in list_logs(home):
        with suppress(Refusal, OSError, NothingSaid):
            openings.append(_lasting_opening(log.path))
    founders: dict[str, str] = {}
    parents = {}
    for header, root in sorted(openings, key=lambda one: (bool(one.header.parent), one.header.created, one.header.id)):
        founder = founders.setdefault(root, header.id)
        if header.parent or founder != header.id:
            parents[header.id] = header.parent or founder
    return parents


def _start(path: Path) -> RecordReader:
    header = read_header(path)
    return RecordReader(Log(header, header.cwd), home=str(path.parents[2]))


def _opening(path: Path) -> Opening:
    """There is no header, and any number of records come before the first that names a folder."""
    created, is_known = 0.0, None
    with opened(path) as file:
        lines = takewhile(lambda line: line.endswith(b"\n"), iter(lambda: file.readline(LONGEST_LINE), b""))
        for record in (*RecordReader.parse(line) for line in lines if line.strip()):
            if record["type"] not in WITHOUT_SESSION_ID:
                is_known = is_known or "sessionId" in record
            created = created or (time_of(record) if "timestamp" in record else 0)
            if "uuid" in record and "cwd" in record:
                parent = str(record.get("forkedFrom", {}).get("sessionId", ""))
                header = Header(path.stem, str(record["cwd"]), created, parent, bool(record.get("isSidechain")))
                return Opening(header, str(record["uuid"]))
        if is_known is False:
            raise Unreadable("it is not in a shape that this memorydash knows, so upgrade memorydash")
    raise NothingSaid


# An opening never changes. One that is not there yet raises, and so is not remembered.
_lasting_opening = lru_cache(maxsize=20_000)(_opening)
