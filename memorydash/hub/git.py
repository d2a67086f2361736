"""Runs git on one hub: with a time limit, and without running anything that the hub configures."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal

OVERRIDES = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.fsync": "added,reference",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    # Or moving the last session out of a checkpoint would drag a teammate's new ones along.
    "merge.directoryRenames": "false",
}
FALLBACK_IDENTITY = {"user.name": "memorydash", "user.email": "memorydash@localhost"}
# Other GIT_ variables, such as GIT_DIR, would aim git at another repository.
INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_EXEC")
LOCK_PATIENCE = 1.5


class GitError(Refusal):
    def __init__(self, command: str, code: int, output: str, stderr: str) -> None:
        cause = " ".join(stderr.split())[:400]
        super().__init__(_("git %(command)s failed: %(cause)s") % {"command": command, "cause": cause}, 503)
        self.code, self.output = code, output


@cache
def git_is_installed() -> bool:
    return shutil.which("git") is not None


class Git:
    def __init__(self, hub: Path, timeout: float) -> None:
        self.hub, self.timeout = hub, timeout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).strip()

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        give_up = time.monotonic() + LOCK_PATIENCE
        while True:
            code, output, errors = self._call(self.environment, args, stdin)
            if code == 0:
                return output
            contended = b".lock'" in errors or b"cannot lock ref" in errors
            if not contended or time.monotonic() > give_up:
                raise GitError(args[0], code, os.fsdecode(output), errors.decode(errors="replace"))
            time.sleep(0.02)

    @cached_property
    def config(self) -> dict[str, tuple[str, str]]:
        """Each setting's scope and value."""
        listing = self._call(_inherited(), ("config", "--list", "--show-scope", "-z"))[1]
        fields = os.fsdecode(listing).split("\0")
        entries = ((scope, *e.partition("\n")) for scope, e in zip(fields[::2], fields[1::2], strict=False))
        return {key: (scope, value) for scope, key, _newline, value in entries if value}

    @cached_property
    def environment(self) -> dict[str, str]:
        """The overrides travel in the environment, so that the map's own git gets them too."""
        overrides = OVERRIDES | {key: value for key, value in FALLBACK_IDENTITY.items() if key not in self.config}
        # A filter is a program. One that the hub marks as required, such as for encryption, then fails
        # the commit, which is better than committing what it would have hidden.
        for key, (scope, _value) in self.config.items():
            is_program = key.startswith("filter.") and key.endswith((".clean", ".smudge", ".process"))
            if is_program and scope in ("local", "worktree"):
                overrides[key] = ""
        env = _inherited()
        for number, (key, value) in enumerate(overrides.items(), int(env.get("GIT_CONFIG_COUNT") or 0)):
            env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
            env["GIT_CONFIG_COUNT"] = str(number + 1)
        return env

    def _call(self, env: dict[str, str], args: tuple[str, ...], stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        env = env | {"LC_ALL": "C"}
        # Named outright, or a damaged .git would send git up to the project's own repository.
        command = ["git", "--git-dir=.git", "--work-tree=.", *args]
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(
                command, cwd=self.hub, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except FileNotFoundError as error:
            if error.filename != "git":
                raise
            raise Refusal(_("git is not installed, so nothing can be saved. Install git."), 503) from error
        with child:
            try:
                output, errors = child.communicate(stdin, self.timeout)
            except subprocess.TimeoutExpired:
                # On SIGTERM git removes its own locks.
                os.killpg(child.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(1)
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
                message = _("git %(command)s took over %(seconds)s s and was stopped. Try again.")
                raise Refusal(message % {"command": args[0], "seconds": self.timeout}, 503) from None
        return child.returncode, output, errors


def _inherited() -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(INHERITED)}
    return env | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
