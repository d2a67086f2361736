"""Writes transcripts as Claude Code and Codex do, with the same verbs for both."""

import itertools
import json
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tests.support.logs import Talk
from tests.support.project import Project

PARTS = itertools.count(1)


class Transcript(Talk):
    last_time = 0

    def now(self):
        Transcript.last_time = max(time.time(), Transcript.last_time + 0.001)
        return datetime.fromtimestamp(Transcript.last_time, UTC).isoformat(timespec="milliseconds")

    def write(self, *rows):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        return self


class ClaudeLog(Transcript):
    def __init__(self, home, cwd, session_id):
        self.home, self.cwd, self.id, self.chain = home, cwd, session_id, []
        self.path = home / "projects" / re.sub(r"[\W_]", "-", str(cwd)) / f"{session_id}.jsonl"
        self.write({"type": "mode", "mode": "normal", "sessionId": session_id})

    def record(self, kind, **fields):
        parent = self.chain[-1]["uuid"] if self.chain else None
        row = {"parentUuid": parent, "type": kind, "uuid": str(uuid.uuid4()), "timestamp": self.now()}
        self.chain.append(row | {"cwd": str(self.cwd), "sessionId": self.id, "gitBranch": "topic"} | fields)
        return self.write(self.chain[-1])

    def as_user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def user(self, text):
        return self.as_user(text, origin={"kind": "human"}, promptSource="typed")

    def assistant(self, text, *blocks, final=True, tokens=0, **fields):
        content = [{"type": "text", "text": text}, *blocks]
        usage = {"input_tokens": tokens // 2, "cache_read_input_tokens": tokens // 2}
        message = {"model": "claude-opus", "content": content, "usage": usage}
        return self.record(
            "assistant", message=message | {"stop_reason": "end_turn" if final else "tool_use"}, **fields
        )

    def call(self, tool, arguments, result="", *, is_error=False, **fields):
        name = f"toolu_{len(self.chain)}"
        self.assistant("", {"type": "tool_use", "id": name, "name": tool, "input": arguments}, final=False)
        block = {"type": "tool_result", "tool_use_id": name, "content": result, "is_error": is_error}
        return self.as_user([block], **fields)

    def memory(self, text):
        return self.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def steer(self, text):
        return self.record("attachment", attachment={"type": "queued_command", "prompt": text, "commandMode": "prompt"})

    def interrupt(self):
        return self.as_user([{"type": "text", "text": "[Request interrupted by user]"}])

    def edit(self, path, *, works=True):
        return self.call("Edit", {"file_path": str(self.cwd / path), "new_string": "CONTENT"}, is_error=not works)

    def run(self, command, output, code=0):
        return self.call(
            "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, is_error=code > 0
        )

    def ask(self, question, answer):
        return self.call("AskUserQuestion", {}, toolUseResult={"answers": {question: answer}})

    def todos(self, pending, done):
        for number, subject in enumerate((done, pending)):
            self.call("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": str(number)}})
        return self.call("TaskUpdate", {"taskId": "0", "status": "completed"})

    def titled(self, title):
        return self.write({"type": "ai-title", "aiTitle": title, "sessionId": self.id})

    def compact(self):
        self.record("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=self.chain[-1]["uuid"])
        return self.as_user("SUMMARY", isCompactSummary=True)

    def rewind(self, question):
        """To just before that prompt."""
        del self.chain[[row.get("message", {}).get("content") for row in self.chain].index(question) :]
        return self

    def fork(self, session_id, *, marked=True):
        fork = ClaudeLog(self.home, self.cwd, session_id)
        mark = {"forkedFrom": {"sessionId": self.id}} if marked else {}
        fork.chain = [row | {"sessionId": session_id} | mark for row in self.chain]
        return fork.write(*fork.chain)


class CodexLog(Transcript):
    def __init__(self, home, cwd, session_id, **meta):
        self.home, self.cwd, self.id, self.before = home, cwd, session_id, {}
        self.begin(session_id, meta)

    def begin(self, name, meta):
        self.path = self.home / f"sessions/2026/03/01/rollout-2026-03-01T09-00-00-{name}.jsonl"
        self.part = name.rpartition("_")[2]
        about = {"id": self.id, "timestamp": self.now(), "cwd": str(self.cwd), "history_mode": "paginated"}
        return self.record("session_meta", about | {"source": "cli", "git": {"branch": "topic"}} | meta)

    def record(self, kind, payload):
        return self.write({"timestamp": self.now(), "type": kind, "payload": payload})

    def event(self, kind, **fields):
        return self.record("event_msg", {"type": kind, **fields})

    def item(self, kind, **fields):
        return self.event("item_completed", item={"type": kind, **fields})

    def response(self, kind, **fields):
        return self.record("response_item", {"type": kind, **fields})

    def here(self):
        return {"thread_id": self.part, "end_byte_offset": self.path.stat().st_size}

    def user(self, text):
        self.before[text] = self.here()
        self.event("task_started", model_context_window=400_000)
        return self.record("turn_context", {"cwd": str(self.cwd), "model": "gpt-6"}).steer(text)

    def steer(self, text):
        self.response("message", role="user", content=[{"type": "input_text", "text": text}])
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def assistant(self, text, *, final=True, tokens=0):
        self.response("message", role="assistant", content=[{"type": "output_text", "text": text}])
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        self.event("token_count", info={"last_token_usage": {"input_tokens": tokens}})
        return self.event("task_complete") if final else self

    def memory(self, text):
        return self.response("message", role="developer", content=[{"type": "input_text", "text": text}])

    def interrupt(self):
        return self.event("turn_aborted", reason="interrupted")

    def edit(self, path, *, works=True):
        changes = {str(self.cwd / path): {"type": "add", "content": "CONTENT"}}
        return self.item("FileChange", changes=changes, status="completed" if works else "failed")

    def run(self, command, output, code=0, source="unified_exec_startup"):
        words = ["/bin/bash", "-lc", command]
        return self.item("CommandExecution", command=words, source=source, aggregated_output=output, exit_code=code)

    def ask(self, question, answer):
        questions = json.dumps({"questions": [{"id": "q", "question": question}]})
        self.response("function_call", name="request_user_input", call_id="c", arguments=questions)
        return self.response(
            "function_call_output", call_id="c", output=json.dumps({"answers": {"q": {"answers": [answer]}}})
        )

    def todos(self, pending, done):
        steps = f"{{step: '{done}', status: 'completed'}}, {{step: \"{pending}\", status: \"pending\"}}"
        return self.response("custom_tool_call", name="exec", input=f"await tools.update_plan({{plan: [{steps}]}})")

    def titled(self, title):
        with (self.home / "session_index.jsonl").open("a") as index:
            print(json.dumps({"id": self.id, "thread_name": title}), file=index)
        return self

    def compact(self):
        return self.record("compacted", {"message": "SUMMARY"})

    def rewind(self, question):
        return self.begin(f"{self.id}_{next(PARTS):08}", {"history_base": self.before[question]})

    def fork(self, session_id):
        fork = CodexLog(self.home, self.cwd, session_id, forked_from_id=self.id, history_base=self.here())
        fork.before = self.before.copy()
        return fork


class AgentProject(Project):
    """A project as Claude Code or Codex sees it, from its default home."""

    def __init__(self, project, harness):
        super().__init__(project.path, Path.home() / f".{harness}", project.post)
        self.harness = harness

    def log(self, session_id="s1", **options):
        return (ClaudeLog if self.harness == "claude" else CodexLog)(self.home, self.path, session_id, **options)

    def request(self, path, session_id="s1", **body):
        caller = {"session_id": session_id, "cwd": str(self.path), "harness": self.harness, "home": str(self.home)}
        return self.post(path, caller | body)
