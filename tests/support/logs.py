"""Writes session logs in the harness's formats. tests/test_harness.py checks against the real one's."""

import json
import time
from compression import zstd
from pathlib import Path

from memorydash.hub.naming import escape_id


class Talk:
    def turn(self, question, answer):
        return self.user(question).assistant(answer)

    def chat(self, *numbers):
        for number in numbers:
            self.turn(f"q{number}", f"a{number}")
        return self


class Log(Talk):
    def __init__(self, home, cwd, session_id, *, version=4, packed=True, clock=None, **header):
        """`clock` is the first event's time in seconds; without it, events happen now."""
        self.home, self.cwd, self.id, self.packed, self.clock = Path(home), cwd, session_id, packed, clock
        self.events, self.version = [], version
        name = f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if packed else ''}"
        project = "--" + escape_id(str(cwd).strip("/").replace("/", "-"))[-200:] + "--"
        self.path = self.home / "sessions" / project / escape_id(session_id) / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"")
        created = self._now()
        self.write(
            {"type": "session", "version": version, "id": session_id, "createdAt": created, "cwd": str(cwd)} | header
        )

    @classmethod
    def reopen(cls, home, session_id):
        """An uncompressed log that is already there, to go on with."""
        log = cls.__new__(cls)
        [log.path] = Path(home).glob(f"sessions/*/{escape_id(session_id)}/*.jsonl")
        header, *log.events = map(json.loads, log.path.read_text().splitlines())
        log.home, log.cwd, log.id, log.packed, log.clock = Path(home), header["cwd"], session_id, False, None
        log.version = header["version"]
        return log

    def _now(self):
        if self.clock is None:
            return int(time.time() * 1000)
        self.clock += 1
        return int(self.clock * 1000)

    def write(self, *rows):
        text = "".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
        self.write_bytes(text.encode(errors="backslashreplace"))

    def write_bytes(self, data):
        options = {zstd.CompressionParameter.checksum_flag: 1}
        with self.path.open("ab") as file:
            file.write(zstd.compress(data, options=options) if self.packed else data)

    def event(self, kind, data, **more):
        self.events.append({"type": kind, "seq": len(self.events), "time": self._now(), "data": data, **more})
        self.write(self.events[-1])
        return self

    def user(self, text, *blocks, kind="user", op="append", **source):
        content = [{"type": "text", "text": text}] if text else []
        return self.event(
            "user/message",
            {"role": "user", "content": [*content, *blocks], "source": {"kind": kind, **source}},
            surfaceOp=op,
        )

    def assistant(self, text, *blocks, **data):
        content = [*blocks, {"type": "text", "text": text}]
        message = {"role": "assistant", "content": content, "source": {"kind": "model", "model": "deepseek-flash"}}
        return self.event("assistant/message", {"message": message, **data}, surfaceOp="append")

    def tool_result(self, text):
        message = {"role": "user", "content": [{"type": "text", "text": text}], "source": {"kind": "tool"}}
        return self.event("tool/result", {"message": message}, surfaceOp="append")

    def call(self, tool, arguments, result, *, is_error=False):
        """A tool call and, unless `result` is None, its result."""
        name, text = f"call_{len(self.events)}", arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.event("tool/call", {"callId": name, "name": tool, "arguments": text})
        if result is not None:
            message = {"toolCallId": name, "content": [{"type": "text", "text": result}], "isError": is_error}
            if self.version < 4:
                message = {"role": "user", "content": [{"type": "tool-result", **message}]}
            self.event("tool/result", {"message": message}, surfaceOp="append")
        return self

    def edit(self, *paths):
        for path in paths:
            self.call("edit", {"file_path": str(path), "old_string": "OLD", "new_string": "CONTENT"}, "Updated.")
        return self

    def run(self, command, output, code=0):
        return self.call("bash", {"command": command}, f"{output}\n[exit code: {code}]" if code else output)

    def ask(self, question, answer):
        answers = json.dumps({"answers": [{"id": "q", "selected": [answer]}]})
        return self.call("ask_user_question", {"questions": [{"id": "q", "question": question}]}, answers)

    def plan(self, text):
        return self.call("exit_plan_mode", {"plan": text}, "Plan approved — plan mode exited.")

    def todos(self, *pending, done=()):
        todos = [(text, "pending") for text in pending] + [(text, "completed") for text in done]
        return self.event("todo/write", {"todos": [{"content": text, "status": status} for text, status in todos]})

    def compact(self):
        """The model no longer sees anything that was said so far."""
        return self.user("SUMMARY", kind="compact-checkpoint", op={"op": "replace", "endSeq": len(self.events) - 1})

    def move_to(self, folder):
        return self.event("working-directory/change", {"cwd": str(folder)})

    def titled(self, title, sources=()):
        return self.event("session/title", {"title": title, "messageSeqs": sources, "source": {"kind": "provider"}})

    def fork(self, session_id):
        fork = Log(self.home, self.cwd, session_id, clock=self.clock, parentSession=self.id, isSeeded=True)
        fork.events = list(self.events)
        fork.write(*fork.events)
        return fork.event("session/end-seed", {"inherited": True})
