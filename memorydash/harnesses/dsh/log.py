"""Reads what was said from a dsh log."""

from pathlib import Path

from memorydash.dialog.messages import Header, Log
from memorydash.harnesses.dsh.events import EventReader, header_of
from memorydash.harnesses.logs import first_record, opened, read_with


def read_header(path: Path) -> Header:
    with opened(path) as file:
        return header_of(first_record(file))


def read_log(path: Path, size: int | None = None) -> Log:
    return read_with(_start, path, size)


def _start(path: Path) -> EventReader:
    header = read_header(path)
    return EventReader(Log(header, header.cwd))
