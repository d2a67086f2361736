"""Passes one of the harness's events to memorydash, and prints the memory that comes back."""

import posix
import sys
import time

from .quick_json import Json, dumps, loads, read
from .server import make_folder, reach

# How long the harness is kept waiting, in seconds. Codex allows a session's end three.
AT_LAUNCH, AT_FIRST_PROMPT, LATER, AT_SESSION_END = 4.0, 3.0, 0.85, 2.5
FOR_THE_ANSWER = 0.05  # to travel back
PROMPT_ENDS = 20_000
REASONS = {"startup": "startup", "clear": "startup", "resume": "resume", "compact": "compact"}
SESSION = "memorydash_session"  # an argument that is added to a tool call, and that the relay takes out again
FIRST_PROMPT = "first prompt"


def main(manifest_path: str) -> None:
    """Whatever goes wrong, the status is 0: status 2 would block the prompt."""
    try:
        hook = Hook(read(manifest_path), loads(sys.stdin.buffer.read()))
        if output := hook.run():
            sys.stdout.buffer.write(dumps({"hookSpecificOutput": {"hookEventName": hook.name, **output}}))
            sys.stdout.buffer.flush()
    except Exception as error:
        print(f"memorydash: {error}. Run `memorydash doctor`.", file=sys.stderr, flush=True)
    finally:
        posix._exit(0)


class Hook:
    def __init__(self, manifest: Json, event: Json) -> None:
        self.manifest, self.event, self.name = manifest, event, event["hook_event_name"]
        self.began = time.monotonic()
        self.caller = {
            "session_id": event["session_id"],
            "cwd": event["cwd"],
            "harness": manifest["harness"],
            "home": manifest["home"],
            "hub": posix.environ.get(b"MH_HUB", b"").decode(errors="replace"),
        }
        # Says what the session is still owed: a start that failed, by its reason, or the recall for its first prompt.
        self.owed_file = f"{manifest['state']}/owed/{event['session_id'].encode().hex()[:200]}.json"

    def run(self) -> Json | None:
        text = ""
        match self.name:
            case "PreToolUse":  # Claude Code does not tell an MCP server which session calls
                return {"updatedInput": {**self.event["tool_input"], SESSION: self.event["session_id"]}}
            case "SessionStart":
                text = self._session_start()
            case "SubagentStart":
                text = self._ask("/hooks/session-start", {"subagent": True}, LATER).get("text", "")
            case "UserPromptSubmit":
                text = self._prompt(self.event["prompt"])
            case "SessionEnd":
                self._owe("")
                self._save(AT_SESSION_END)
            case _:
                self._save(LATER)
        return {"additionalContext": text} if text else None

    def _session_start(self) -> str:
        if not (reason := REASONS.get(self.event["source"])):  # a fork has its parent's memory in view
            reach(self.manifest, self.began + LATER)
            return ""
        owed = self._owed()
        # Owed until the server has answered, so that the next prompt asks again if it does not.
        self._owe(owed if reason == "resume" and owed else reason)
        if reason == "compact":  # perhaps in the middle of a turn
            answer = self._ask("/hooks/session-start", {"reason": reason, "use_last_prompt": True}, LATER)
        else:
            answer = self._ask("/hooks/session-start", {"reason": reason}, AT_LAUNCH)
        self._owe({"startup": FIRST_PROMPT, "resume": owed}.get(reason, ""))
        return str(answer.get("text", ""))

    def _prompt(self, prompt: str) -> str:
        if prompt.startswith("<task-notification>"):  # written by Claude Code, not by the person
            return ""
        if len(prompt) > 2 * PROMPT_ENDS:
            prompt = f"{prompt[:PROMPT_ENDS]}\n{prompt[-PROMPT_ENDS:]}"
        body, owed = {"prompt": _whole_characters(prompt)}, self._owed()
        if not owed:
            answer = self._ask("/hooks/prompt", body, LATER)
        elif owed == FIRST_PROMPT:
            self._owe("")
            answer = self._ask("/hooks/prompt", {**body, "first": True}, AT_FIRST_PROMPT)
        else:
            answer = self._ask("/hooks/session-start", {**body, "reason": owed}, LATER)
            self._owe("")
        return str(answer.get("text", ""))

    def _save(self, patience: float) -> None:
        """The note outlives a harness or a server that dies first; the server then makes the save up."""
        note = f"{self.manifest['state']}/missed/{posix.urandom(16).hex()}.json"
        try:
            _write(note, self.caller)
        finally:
            is_logged = self.name == "Stop" and self.event.get("transcript_path")
            answer = _whole_characters(self.event.get("last_assistant_message") or "") if is_logged else ""
            self._ask("/hooks/turn-end", {"answer": answer, "last": self.name == "SessionEnd"}, patience)
        _remove(note)

    def _ask(self, path: str, body: Json, patience: float) -> Json:
        """A refusal is an answer too, with nothing in it: asking again would not help."""
        deadline = self.began + patience
        # A save has its note to fall back on, so only a server that answers is worth waiting for.
        found_by = self.began + LATER if path == "/hooks/turn-end" else deadline
        # Only at launch is there time for an upgraded server to restart.
        server = reach(self.manifest, found_by, any_build=patience != AT_LAUNCH)
        wait_ms = max(int(1000 * (deadline - time.monotonic() - FOR_THE_ANSWER)), 0)
        timing = {"wait_ms": wait_ms, "sent_ms": time.time_ns() // 1_000_000}
        return server.call(path, {**self.caller, **body, **timing}, deadline)

    def _owed(self) -> str:
        try:
            return str(read(self.owed_file)["owed"])
        except OSError, ValueError, KeyError:
            return ""

    def _owe(self, what: str) -> None:
        try:
            _write(self.owed_file, {"owed": what}) if what else _remove(self.owed_file)
        except OSError as error:  # a full disk must not cost the session its memory
            print(f"memorydash: {error}", file=sys.stderr)


def _whole_characters(text: str) -> str:
    return text.encode(errors="replace").decode()


def _write(path: str, value: Json) -> None:
    for levels in (2, 1):  # the state folder too must be made private
        make_folder(path.rsplit("/", levels)[0])
    with open(path, "wb") as file:
        file.write(dumps(value))


def _remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        posix.unlink(path)
    except FileNotFoundError:
        pass
