"""A project folder with a real hub, and the harness's side of the HTTP interface."""

import json
import subprocess
import sys
from pathlib import Path

from memoryhub import curate, purify

from memorydash.hub.naming import session_key
from tests.support.logs import Log

BIN = Path(sys.executable).parent


def run(*command, cwd=None, env=None, stdin=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, input=stdin, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Project:
    harness = "dsh"

    def __init__(self, path, home, post):
        """`post(path, body)` returns a status and the JSON answer."""
        self.path, self.home, self.post, self.hub = Path(path), Path(home), post, Path(path) / ".memoryhub"
        self.path.mkdir(parents=True, exist_ok=True)

    def with_hub(self):
        run("git", "init", "-q", self.path)
        self.mh("init")
        self.mh("checkpoint", "main")
        return self

    def mh(self, *args):
        return run(BIN / "mh", *args, cwd=self.path)

    def git(self, *args):
        return run("git", *args, cwd=self.hub)

    def commits(self):
        return int(self.git("rev-list", "--count", "HEAD"))

    def log(self, session_id="s1", **options):
        return Log(self.home, self.path, session_id, **options)

    def request(self, path, session_id="s1", **body):
        return self.post(path, {"session_id": session_id, "cwd": str(self.path), "dsh_home": str(self.home)} | body)

    def call(self, path, session_id="s1", **body):
        status, answer = self.request(path, session_id, **body)
        assert status == 200, answer
        return answer

    def refused(self, path, session_id="s1", **body):
        status, answer = self.request(path, session_id, **body)
        assert 400 <= status < 500 or status == 503, answer
        return answer["error"]

    def start(self, session_id="next", **body):
        return self.call("/hooks/session-start", session_id, **body)

    def prompt(self, text, session_id="next", **body):
        return self.call("/hooks/prompt", session_id, prompt=text, **body)

    def save(self, session_id="s1", **body):
        return self.call("/hooks/turn-end", session_id, **body)

    def tool(self, tool, session_id="s1", /, **arguments):
        return self.call(f"/tools/{tool}", session_id, arguments=arguments)

    def search(self, query, **arguments):
        return self.tool("mh_search", query=query, **arguments)["text"]

    def files(self):
        return sorted(self.hub.glob("checkpoints/**/*.md"))

    def file(self, session_id="s1"):
        [path] = self.hub.glob(f"checkpoints/**/*_{session_key(session_id, self.harness)}.md")
        return path

    def ref(self, session_id="s1"):
        """The session as mh names it."""
        path = self.file(session_id)
        folders = path.relative_to(self.hub / "checkpoints").parts[:-1]
        return ".".join(folder.split("_", 2)[2] for folder in folders) + f"/{path.name}"

    def turns(self, session_id="s1"):
        """The saved exchanges, as mh reads them."""
        parsed = curate.parse(self.file(session_id).read_text())
        assert parsed.editable
        return parsed.turns

    def questions(self, session_id="s1"):
        return [question for question, _ in self.turns(session_id)]

    def put(self, name, *turns, checkpoint="main", stamp="2026-03-01_0900"):
        """A session that some other tool saved."""
        [folder] = self.hub.glob(f"checkpoints/**/*_{checkpoint}")
        path = folder / f"{stamp}_{name}.md"
        path.write_text(purify.render(list(turns), f"{name}.jsonl", name))
        return path

    def note(self, name, text, *, shared=False):
        path = (self.home if shared else self.path) / "memory" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def bury(self, sessions=12):
        """Adds newer sessions about nothing, too many to be given whole."""
        for n in range(sessions):
            filler = " ".join(f"Item {n}x{k} was sorted into the ledger." for k in range(80))
            self.put(f"filler{n:02}", (f"Tidy the inventory list, part {n}.", filler), stamp="2026-06-01_0900")

    def worktree(self, branch):
        run("git", "commit", "-q", "--allow-empty", "-m", "commit", cwd=self.path)
        run(
            "git",
            "worktree",
            "add",
            "-qb",
            branch,
            folder := self.path.with_name(branch.replace("/", "-")),
            cwd=self.path,
        )
        return Project(folder, self.home, self.post)

    def save_as_old_plugin(self, session_id, *turns, extra=()):
        transcript = self.path.parent / f"dsh_{session_id}.jsonl"
        messages = [
            {"role": role, "content": text}
            for turn in turns
            for role, text in zip(("user", "assistant"), turn, strict=True)
        ]
        transcript.write_text("".join(json.dumps({"type": "message", "message": m}) + "\n" for m in messages))
        return json.loads(self.mh("save", "--json", "--transcript", transcript, *extra))


def pairs(*numbers):
    return [(f"q{number}", f"a{number}") for number in numbers]
