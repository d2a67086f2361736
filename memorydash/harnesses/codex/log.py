"""Reads what was said from a Codex transcript, and from the earlier files on which it builds."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from memorydash.caching import Memo
from memorydash.dialog.messages import Header, Log, Message
from memorydash.errors import Refusal
from memorydash.files import stamp
from memorydash.harnesses.codex.homes import file_before, find_file, home_of, list_logs
from memorydash.harnesses.codex.records import RecordReader
from memorydash.harnesses.lines import Unreadable
from memorydash.harnesses.logs import first_record, opened, read_with
from memorydash.harnesses.reader import WRONG_SHAPE, Record, time_of

_titles: Memo[str, dict[str, str]] = Memo(8)


def read_header(path: Path) -> Header:
    with opened(path) as file:
        return _header_of(_meta(first_record(file)))


def read_log(path: Path, size: int | None = None) -> Log:
    log = read_with(_start, path, size)
    title = _titles_in(home_of(path)).get(log.header.id)
    return replace(log, title=title) if title else log


def list_forks(home: str) -> dict[str, str]:
    parents = {}
    for log in list_logs(home):
        with suppress(Refusal, OSError):
            if (header := _lasting_header(log.path)).parent and not header.subagent:
                parents[header.id] = header.parent
    return parents


_lasting_header = lru_cache(maxsize=20_000)(read_header)


def _meta(record: Record) -> Record:
    if record["type"] != "session_meta":
        raise Unreadable("it has no header")
    meta: Record = record["payload"]
    return meta


def _header_of(meta: Record) -> Header:
    source = meta.get("source")
    return Header(
        id=str(meta["id"]),
        cwd=str(meta.get("cwd") or ""),
        created=time_of(meta),
        parent=str(meta.get("parent_thread_id") or meta.get("forked_from_id") or ""),
        subagent=isinstance(source, dict) and "subagent" in source,
    )


def _start(path: Path) -> RecordReader:
    """After a rewind, the turns that it took back stay in the log, as they do in the session's earlier file."""
    based = _start_from_base(path)
    if not (earlier := file_before(path)):
        return based
    reader = RecordReader(read_with(_start, earlier)).copy()
    log = reader.log
    reader.keep_only(_positions(based.log.messages, log), rewound_at=len(log.messages))
    log.branch, log.last_input = based.log.branch, based.log.last_input
    return reader


def _start_from_base(path: Path) -> RecordReader:
    """A fork's file, and the one that a rewind starts, lack the turns before them."""
    with opened(path) as file:
        meta = _meta(first_record(file))
    if meta.get("history_mode") != "paginated":
        raise Unreadable("it is in an older format of Codex, which `codex migrate-rollouts --apply` converts")
    header = _header_of(meta)
    log = Log(header, header.cwd, branch=str((meta.get("git") or {}).get("branch") or ""))
    reader = RecordReader(log)
    if meta.get("history_base") and not header.subagent:
        base = _base(path, meta["history_base"])
        for message in base.messages:
            reader.append(message)
        log.inherited, log.compacted = len(base.messages), base.compacted
        log.window, log.last_input = base.window, base.last_input
    return reader


def _base(path: Path, base: Record) -> Log:
    if not (found := find_file(home_of(path), str(base["thread_id"]))) or found == path:
        raise Unreadable(f"its earlier turns are in the file of {str(base['thread_id'])[:60]}, which is missing")
    return read_with(_start_from_base, found, max(int(base["end_byte_offset"]), 0))


def _positions(messages: list[Message], log: Log) -> set[int]:
    wanted = {message.fingerprint for message in messages}
    return {at for at, message in enumerate(log.messages) if message.fingerprint in wanted}


def _titles_in(home: str) -> dict[str, str]:
    """By session id. Codex keeps them apart from the transcripts, the latest last."""
    now = stamp(path := f"{home}/session_index.jsonl")

    def read() -> dict[str, str]:
        titles = {}
        for line in Path(path).read_bytes().splitlines() if now else ():
            with suppress(*WRONG_SHAPE):
                entry = json.loads(line)
                titles[entry["id"]] = str(entry["thread_name"] or "")
        return titles

    return _titles.get(path, now, read)
