"""The real Claude Code and Codex, each with a throwaway home, a dummy key, and an environment built from nothing."""

import importlib.util
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

KEY = "dummy-key-for-the-scripted-model"
PASSED_ON = ("PATH", "HOME", "PYTHONPATH", "XDG_CACHE_HOME", "GIT_CONFIG_NOSYSTEM")  # as conftest.py has set them
CLAUDE_OFFLINE = """CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING
    DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL""".split()


class Agent:
    def __init__(self, server, project, model):
        if not (package := importlib.util.find_spec(self.package)):
            pytest.skip("Claude Code and Codex are not installed: run `make install-agents` (740 MB)")
        self.binary = Path(package.origin).parent / self.program
        self.server, self.project, self.model = server, project, model
        self.home = server.folder / f"it's {self.name}"
        self.home.mkdir()
        server.env[self.home_variable] = str(self.home)
        self.env = {name: os.environ[name] for name in PASSED_ON if name in os.environ} | {
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            self.home_variable: str(self.home),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={server.folder}/no-bus",  # or Codex tries the desktop's
        }
        self.configure()

    def connect(self):
        self.server.command("connect", self.name)
        return self

    def say(self, prompt, *replies, resume=None):
        """One headless turn. Returns the session's id."""
        self.model.script[:] = replies
        command = [self.binary, *self.headless, *([self.resume, resume] if resume else []), "--", prompt]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, cwd=self.project.path, env=self.env, **options)
        assert (done.returncode, self.model.script) == (0, []), done.stdout + done.stderr
        return re.search(r'"(?:session|thread)_id":"([^"]+)"', done.stdout)[1]


class Claude(Agent):
    name, package, program, home_variable = "claude", "claude_agent_sdk", "_bundled/claude", "CLAUDE_CONFIG_DIR"
    headless, resume = ["-p", "--output-format", "json", "--permission-mode", "manual"], "--resume"
    full_window = 985_000

    def configure(self):
        self.env |= dict.fromkeys(CLAUDE_OFFLINE, "1")
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.env["CLAUDE_CODE_TMPDIR"] = str(self.server.folder)
        allowed = {"permissions": {"allow": ["mcp__plugin_memorydash_memory"]}}
        (self.home / "settings.json").write_text(json.dumps(allowed))


class Codex(Agent):
    name, package, program, home_variable = "codex", "codex_cli_bin", "bin/codex", "CODEX_HOME"
    headless, resume = ["exec", "--json"], "resume"
    full_window = 470_000

    def configure(self):
        self.env["SCRIPTED_KEY"] = KEY
        config = Path(__file__).with_name("codex.toml").read_text()
        (self.home / "config.toml").write_text(config.format(url=self.model.url, project=self.project.path))

    def connect(self):
        super().connect()
        self.trust_hooks()
        return self

    def trust_hooks(self):
        """What a person does in /hooks."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([self.binary, "app-server"], cwd=self.project.path, env=self.env, **pipes) as child:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=child.stdin, flush=True)
                return next(answer for answer in map(json.loads, child.stdout) if answer.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True})
            hooks = ask("hooks/list", cwds=[str(self.project.path)])["data"][0]["hooks"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            ask("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")
            child.stdin.close()
            child.wait(30)
