"""Runs the hook program as Claude Code would, with no Claude Code."""

import json
import subprocess

import psutil

from tests.support.server import eventually


def wait_for_spare_servers(server):
    """One that a hook started in vain exits on greeting the running one, and would take over if that were stopped."""

    def spares():
        started = (p for p in psutil.process_iter(["cwd", "cmdline"]) if p.info["cwd"] == str(server.state))
        return [p for p in started if "serve" in (p.info["cmdline"] or []) and p.pid != server.address["pid"]]

    eventually(lambda: not spares())


class Hooks:
    def __init__(self, server, project):
        self.server, self.project, self.home = server, project, server.folder / "claude"
        server.env["CLAUDE_CONFIG_DIR"] = str(self.home)
        server.command("connect", "claude")
        self.plugin = self.home / "skills/memorydash"
        self.events = json.loads((self.plugin / "hooks/hooks.json").read_text())["hooks"]

    def run(self, event, stdin):
        command = self.events[event][0]["hooks"][0]["command"]
        return subprocess.run(command, shell=True, input=stdin, capture_output=True, timeout=60, check=True).stdout

    def fire(self, event, session="s1", **more):
        """Returns the context that it gives."""
        log = str(self.home / f"projects/shop/{session}.jsonl")
        payload = {
            "hook_event_name": event,
            "session_id": session,
            "cwd": str(self.project.path),
            "transcript_path": log,
        }
        output = self.run(event, json.dumps(payload | more).encode())
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def start(self, session="s1", source="startup"):
        return self.fire("SessionStart", session, source=source)

    def prompt(self, prompt, session="s1"):
        return self.fire("UserPromptSubmit", session, prompt=prompt)
