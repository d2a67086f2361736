"""Writes a coding history as dsh logs.

A history is {"sessions": [{"id", "start", "events"}]}. An event's `kind` is `user` or `say` (with `text`), `edit` or
`read` (`path`), `run` (`command`, `failed`, `output`), `ask` (`question`, `answer`), `plan` (`text`) or `tool`.
"""

import json
import re
import uuid
import zlib
from pathlib import Path
from string import ascii_lowercase
from typing import Any

type Json = dict[str, Any]

PLAN_APPROVED = "Plan approved — plan mode exited; carry out the plan starting with your next step."
WORD, REWORDED_ONE_IN = re.compile(r"[a-z]{3,}"), 7
YEAR = 365 * 24 * 3600


def write_logs(history: Json, home: Path, cwd: Path) -> None:
    for session in history["sessions"]:
        folder = home / "sessions" / "--history--" / session["id"]
        folder.mkdir(parents=True)
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in _Log(session, cwd).rows)
        (folder / "session.v4.jsonl").write_text("".join(lines), errors="replace")


class _Log:
    def __init__(self, session: Json, cwd: Path) -> None:
        self.start, self.turn = int(session["start"] * 1000), 0
        self.said: list[str] = []
        header = {"type": "session", "version": 4, "id": session["id"], "createdAt": self.start, "cwd": str(cwd)}
        self.rows: list[Json] = [header | {"isSeeded": False, "delegationDepth": 0}]
        for event in session["events"]:
            if event["kind"] == "user":
                self._end_turn()
                self.turn += 1
                self._add("turn/start", {"turn": self.turn})
                self._add("user/message", self._message("user", [_text(event["text"])], kind="user"), shown=True)
            elif event["kind"] == "say":
                self.said.append(event["text"])
            else:
                self._call(*_tool_call(event))
        self._end_turn()

    def _add(self, kind: str, data: Json, *, shown: bool = False) -> None:
        seq = len(self.rows) - 1
        row = {"type": kind, "seq": seq, "time": self.start + 200 * seq, "data": data}
        self.rows.append(row | {"surfaceOp": "append"} if shown else row)

    def _message(self, role: str, content: list[Json], **source: str) -> Json:
        return {"id": f"{role[0]}{len(self.rows)}", "role": role, "content": content, "source": source}

    def _answer(self, *calls: Json) -> None:
        if content := [*([_text("\n\n".join(self.said))] if self.said else []), *calls]:
            message = self._message(
                "assistant", content, kind="model", provider="deepseek-official", model="deepseek-flash"
            )
            self._add("assistant/message", {"turn": self.turn, "message": message}, shown=True)
        self.said.clear()

    def _call(self, name: str, arguments: Json, result: str) -> None:
        call, request = f"call_{len(self.rows)}", {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
        self._answer({"type": "tool-call", "id": call} | request)
        self._add("tool/call", {"turn": self.turn, "callId": call} | request)
        message = self._message("tool", [_text(result)], kind="tool", callId=call)
        message |= {"toolCallId": call, "isError": False}
        self._add("tool/result", {"turn": self.turn, "message": message}, shown=True)

    def _end_turn(self) -> None:
        self._answer()
        if self.turn:
            self._add("turn/end", {"turn": self.turn, "reason": {"kind": "completed"}})


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _tool_call(event: Json) -> tuple[str, Json, str]:
    """The tool's name, its arguments and its result."""
    match event["kind"]:
        case "edit":
            arguments = {"file_path": event["path"], "old_string": "a", "new_string": "b"}
            return "edit", arguments, f"The file {event['path']} has been updated successfully."
        case "read":
            return "read", {"file_path": event["path"]}, "(content)"
        case "run":
            result = f"{event.get('output') or ''}\n[exit code: 1]" if event.get("failed") else "(output)"
            return "bash", {"description": "Run", "command": event["command"]}, result
        case "ask":
            answers = json.dumps({"answers": [{"id": "q", "selected": [event["answer"]]}]}, ensure_ascii=False)
            return "ask_user_question", {"questions": [{"id": "q", "question": event["question"]}]}, answers
        case "plan":
            return "exit_plan_mode", {"plan": event["text"]}, PLAN_APPROVED
        case _:
            return "grep", {"pattern": "x"}, "(matches)"


def repeated(history: Json, times: int, *, reworded: bool) -> Json:
    """A larger history. Reworded copies share few passages, so nothing is gained by noticing a repeat."""

    def copy(session: Json, number: int) -> Json:
        def respell(word: re.Match[str]) -> str:
            is_changed = zlib.crc32(word[0].encode(), number) % REWORDED_ONE_IN == 0
            return f"{word[0]}z{ascii_lowercase[number % 26]}" if is_changed else word[0]

        def reword(event: Json) -> Json:
            return event | {key: WORD.sub(respell, event[key]) for key in ("text", "question") if key in event}

        events = list(map(reword, session["events"])) if reworded and number else session["events"]
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{number} {session['id']}")) if number else session["id"]
        return {"id": name, "start": session["start"] - number * YEAR, "events": events}

    return {"sessions": [copy(session, number) for number in range(times) for session in history["sessions"]]}
