"""Turns the events of a dsh log into messages."""

import json
import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, override

from memorydash.dialog.messages import Header
from memorydash.harnesses.dsh.tasks import task_of
from memorydash.harnesses.dsh.tool_calls import Call, read_answers, read_call, read_result, read_todos
from memorydash.harnesses.lines import Unreadable
from memorydash.harnesses.reader import WRONG_SHAPE, Reader, Record, dated, text_of

NEWEST_FORMAT = 4
FIRST_FORMAT_WITH_MEMORY = 3  # upgrading from an older one fails on a message of ours


def header_of(row: Record) -> Header:
    if row["type"] != "session":
        raise Unreadable("it has no header")
    if row["version"] > NEWEST_FORMAT:
        raise Unreadable(f"its format, v{row['version']}, is newer than this memorydash knows, so upgrade it")
    return Header(
        id=str(row["id"]),
        cwd=str(row.get("cwd") or ""),
        created=_seconds(row.get("createdAt")),
        parent=str(row.get("parentSession") or ""),
        subagent=row.get("origin") == "subagent",
        takes_memory=row["version"] >= FIRST_FORMAT_WITH_MEMORY,
    )


@dataclass
class EventReader(Reader):
    NOT_DIALOG = re.compile(rb'\{"type": ?"(?!user/message|assistant/message|session")')

    calls: dict[str, Call] = field(default_factory=dict)  # those that have no result yet, by id
    numbers: list[int] = field(default_factory=list)  # of each message's event

    @override
    def take(self, record: Record) -> None:
        self._take_event(record)
        if added := len(self.log.messages) - len(self.numbers):
            self.numbers += [int(record.get("seq") or 0)] * added

    def _take_event(self, event: Record) -> None:
        log = self.log
        data: Any = event.get("data")
        operation: Any = event.get("surfaceOp")
        match event["type"]:
            case "user/message" if operation == "append":
                self._take_prompt(event, data)
            case "user/message" if isinstance(operation, dict):  # compaction's summary, which replaces the start
                log.compacted = max(log.compacted, bisect_right(self.numbers, operation.get("endSeq", -1)))
            case "assistant/message" if operation == "append":
                if usage := data.get("usage"):
                    parts = ("inputTokens", "cacheReadTokens", "cacheWriteTokens")
                    log.last_input = sum(int(usage.get(part) or 0) for part in parts)
                model, cut = data["message"].get("source", {}).get("model"), bool(data.get("interrupted"))
                self.add(
                    _time(event),
                    from_user=False,
                    text=text_of(data["message"]["content"]),
                    model=model,
                    interrupted=cut,
                )
            case "tool/call" | "tool/result" | "todo/write" | "request/context" | "session/title" as kind:
                with suppress(*WRONG_SHAPE):  # which costs a detail, not the save
                    self._take_detail(event, kind, data)
            case "session/end-seed" if data and data.get("inherited"):
                log.inherited = len(log.messages)
            case "working-directory/change":
                log.cwd = str(data["cwd"])

    def _take_prompt(self, event: Record, data: Record) -> None:
        source = data.get("source", {})
        if source.get("kind") == "user":
            attachments = tuple(_attachment(b) for b in data["content"] if b["type"] in ("image", "file"))
            self.add(_time(event), from_user=True, text=text_of(data["content"]), attachments=attachments)
        elif source.get("kind") in ("goal", "schedule"):
            self.add(_time(event), from_user=True, text=task_of(source, text_of(data["content"])), is_talk=False)
        elif source.get("kind") == "user-question-reply":
            with suppress(*WRONG_SHAPE):
                reply = json.loads(text_of(data["content"]))
                self.add_to_answer(_time(event), read_answers(reply["questions"], reply["answers"]))

    def _take_detail(self, event: Record, kind: str, data: Record) -> None:
        if kind == "request/context":
            self.log.window = max(int(data.get("contextWindow") or self.log.window), 0)
        elif kind == "session/title":
            # The fallback is the first prompt cut short, perhaps in the middle of a secret.
            self.log.title = "" if data.get("source", {}).get("kind") == "fallback" else str(data["title"])
            sources, numbered = set(data.get("messageSeqs") or ()), zip(self.numbers, self.log.messages, strict=True)
            self.log.title_sources = frozenset(message.time for number, message in numbered if number in sources)
        elif kind == "todo/write":
            self.add_to_answer(_time(event), read_todos(data))
        elif kind == "tool/call":
            if call := read_call(data):
                self.calls[data["callId"]] = call
        else:
            message = data["message"]
            result = message if "toolCallId" in message else message["content"][0]  # format v3 has it in a block
            if call := self.calls.pop(result["toolCallId"], None):
                self.add_to_answer(_time(event), read_result(call, result, self.log.cwd))


def _attachment(block: Record) -> str:
    name = block.get("attachment", {}).get("name")
    return f"[{block['type']}: {str(name)[:200]}]" if name else f"[{block['type']}]"


def _time(event: Record) -> float:
    return _seconds(event.get("time"))


def _seconds(milliseconds: Any) -> float:
    return dated(float(milliseconds or 0) / 1000)
