"""Reads what was said from a session's log: of a log that has grown, only the new part."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from django.utils.translation import gettext as _

from memorydash.caching import Cache
from memorydash.dialog.messages import Header, Log, Message
from memorydash.errors import Refusal
from memorydash.files import Stamp, stamp
from memorydash.harnesses.dsh.lines import NewLines, Position, Unreadable, first_line
from memorydash.harnesses.dsh.tasks import task_of

NEWEST_FORMAT = 4
FIRST_FORMAT_WITH_MEMORY = 3  # upgrading from an older one fails on a message of ours
LARGEST_DIALOG = 64 * 1024**2
LAST_MOMENT = 250e9  # seconds; later ones have no date
CACHED_CHARACTERS = 1_000_000  # a larger log counts as a quarter of this, so that it is still kept


@dataclass(frozen=True)
class _Progress:
    """A log as far as it has been read."""

    log: Log
    position: Position
    stamp: Stamp | None
    ends: bytes  # to tell a log that grew from one that was rewritten


_logs: Cache[Path, _Progress] = Cache(
    CACHED_CHARACTERS, lambda read: min(read.log.characters + len(read.position.rest) + 2000, CACHED_CHARACTERS // 4)
)


def read_header(path: Path) -> Header:
    with _opened(path) as file:
        return _header(json.loads(first_line(file, packed=path.suffix == ".zstd")))


def read_log(path: Path, size: int | None = None) -> Log:
    if size is not None:
        return _read_on(path, None, None, size).log
    now = stamp(path)
    return _logs.get(path, lambda known: known.stamp == now, lambda known: _read_on(path, known, now)).log


def _read_on(path: Path, known: _Progress | None, now: Stamp | None, size: int | None = None) -> _Progress:
    with _opened(path) as file:
        if known and _only_grew(known, now, file):
            log = replace(known.log, messages=known.log.messages.copy(), folders=known.log.folders.copy())
            position = known.position
        else:
            header = read_header(path)
            log, position = Log(header, header.cwd), Position()
        lines = NewLines(file, position, packed=path.suffix == ".zstd", stop=size)
        for line in lines:
            _take(log, json.loads(line))
        log.size = now[1] if now else 0
        return _Progress(log, lines.end, now, _ends(file, lines.end.offset))


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    message = _("The log %(path)s cannot be read: %(cause)s. What was saved earlier is kept.")
    try:
        with path.open("rb") as file:
            yield file
    except Unreadable as error:
        raise Refusal(message % {"path": path, "cause": error}, 422) from error
    # What looking into a line of the wrong shape raises.
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise Refusal(message % {"path": path, "cause": "it has a corrupt line"}, 422) from error


def _only_grew(known: _Progress, now: Stamp | None, file: BinaryIO) -> bool:
    if not now or not known.stamp or not known.position.offset:
        return False
    return now[0] == known.stamp[0] and now[1] > known.log.size and _ends(file, known.position.offset) == known.ends


def _ends(file: BinaryIO, offset: int) -> bytes:
    size = min(offset, 512)
    return os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)


def _header(row: dict[str, Any]) -> Header:
    if row["type"] != "session":
        raise Unreadable("it has no header")
    if row["version"] > NEWEST_FORMAT:
        raise Unreadable(f"its format, v{row['version']}, is newer than this memorydash knows, so upgrade it")
    parent, subagent = str(row.get("parentSession") or ""), row.get("origin") == "subagent"
    created, takes_memory = _seconds(row.get("createdAt")), row["version"] >= FIRST_FORMAT_WITH_MEMORY
    return Header(str(row["id"]), str(row.get("cwd") or ""), created, parent, subagent, takes_memory)


def _take(log: Log, event: dict[str, Any]) -> None:
    data: Any = event.get("data")
    # Compaction's summary is a user message too, but one that replaces.
    appended = event.get("surfaceOp") == "append"
    match event["type"]:
        case "user/message" if appended and data.get("source", {}).get("kind") == "user":
            attachments = tuple(_attachment(b) for b in data["content"] if b["type"] in ("image", "file"))
            _add(log, Message(True, _text(data), _seconds(event.get("time")), log.cwd, None, attachments))
        case "user/message" if appended and (task := task_of(data.get("source", {}), _text(data))):
            _add(log, Message(True, task, _seconds(event.get("time")), log.cwd, is_talk=False))
        case "assistant/message" if appended:
            if usage := data.get("usage"):
                parts = ("inputTokens", "cacheReadTokens", "cacheWriteTokens")
                log.last_input = sum(int(usage.get(part) or 0) for part in parts)
            model, cut = data["message"].get("source", {}).get("model"), bool(data.get("interrupted"))
            _add(
                log,
                Message(False, _text(data["message"]), _seconds(event.get("time")), log.cwd, model, (), cut),
            )
        case "request/context":
            log.window = max(int(data.get("contextWindow") or log.window), 0)
        case "session/title":
            # The fallback is the first prompt cut short, perhaps in the middle of a secret.
            log.title = "" if data.get("source", {}).get("kind") == "fallback" else str(data["title"])
        case "session/end-seed" if data and data.get("inherited"):
            log.inherited = len(log.messages)
        case "working-directory/change":
            log.cwd = str(data["cwd"])


def _add(log: Log, message: Message) -> None:
    if message.text.strip() or message.attachments:
        log.messages.append(message)
        if message.cwd not in log.folders:
            log.folders.append(message.cwd)
        log.characters += len(message.text) + 200
        if log.characters > LARGEST_DIALOG:
            raise Unreadable("its dialog is over 64 million characters")


def _text(message: dict[str, Any]) -> str:
    return "\n".join(block["text"] for block in message["content"] if block["type"] == "text" and block["text"])


def _attachment(block: dict[str, Any]) -> str:
    name = block.get("attachment", {}).get("name")
    return f"[{block['type']}: {str(name)[:200]}]" if name else f"[{block['type']}]"


def _seconds(milliseconds: Any) -> float:
    seconds = float(milliseconds or 0) / 1000
    if not 0 <= seconds < LAST_MOMENT:
        raise ValueError(milliseconds)
    return seconds
