"""Runs git on one hub: with a time limit, and without running anything that the hub configures."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.overrides import overrides

# Other GIT_ variables, such as GIT_DIR, would aim git at another repository.
INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_EXEC")
LOCK_PATIENCE = 1.5
WHOLE_HISTORY_TIMEOUT = 600  # seconds, for a command that reads or packs all of it


class GitError(Refusal):
    def __init__(self, command: str, stderr: str) -> None:
        cause = " ".join(stderr.split())[:400]
        super().__init__(_("git %(command)s failed: %(cause)s") % {"command": command, "cause": cause}, 503)


class GitKilled(GitError):
    """By a signal, so it may have left its locks."""


@cache
def git_is_installed() -> bool:
    return shutil.which("git") is not None


def version_in(output: str) -> tuple[int, ...]:
    """Of `git --version`."""
    return tuple(map(int, re.findall(r"\d+", output)[:2]))


class Git:
    def __init__(self, hub: Path, timeout: float, extra_settings: dict[str, str] | None = None) -> None:
        self.hub, self.timeout, self._extra_settings = hub, timeout, extra_settings or {}

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).strip()

    def run(self, *args: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
        """`index` is a file to use in place of the hub's own index."""
        env = self.environment | ({"GIT_INDEX_FILE": str(index)} if index else {})
        give_up = time.monotonic() + LOCK_PATIENCE
        while True:
            code, output, errors = self._call(env, args, stdin)
            if code == 0:
                return output
            if code < 0:
                raise GitKilled(args[0], signal.strsignal(-code) or "")
            contended = b".lock'" in errors or b"cannot lock ref" in errors or b"could not lock" in errors
            if not contended or time.monotonic() > give_up:
                raise GitError(args[0], errors.decode(errors="replace"))
            time.sleep(0.02)

    @cached_property
    def config(self) -> dict[str, tuple[str, str]]:
        """Each setting's scope and value."""
        listing = self._call(_inherited(), ("config", "--list", "--show-scope", "-z"))[1]
        fields = os.fsdecode(listing).split("\0")
        entries = ((scope, *e.partition("\n")) for scope, e in zip(fields[::2], fields[1::2], strict=False))
        return {key: (scope, value) for scope, key, _newline, value in entries if value}

    def setting(self, key: str) -> str:
        return self.config.get(key, ("", ""))[1]

    def configure(self, key: str, value: str) -> None:
        self.run("config", "--local", "--replace-all", "--", key, value)
        self.__dict__.pop("config", None)

    @cached_property
    def environment(self) -> dict[str, str]:
        """The overrides travel in the environment, so that the map's own git gets them too."""
        env = _inherited()
        values = overrides(self.config) | self._extra_settings
        for number, (key, value) in enumerate(values.items(), int(env.get("GIT_CONFIG_COUNT") or 0)):
            env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
            env["GIT_CONFIG_COUNT"] = str(number + 1)
        return env

    def start(self, *args: str, env: dict[str, str] | None = None) -> subprocess.Popen[bytes]:
        """With no time limit: the caller waits for it, or stops it."""
        env = (env or self.environment) | {"LC_ALL": "C"}
        # Named outright, or a damaged .git would send git up to the project's own repository.
        command = ["git", "--git-dir=.git", "--work-tree=.", *args]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.hub, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except FileNotFoundError as error:
            if error.filename != "git":
                raise
            raise Refusal(_("git is not installed, so nothing can be saved. Install git."), 503) from error

    def _call(self, env: dict[str, str], args: tuple[str, ...], stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        with self.start(*args, env=env) as child:
            try:
                output, errors = child.communicate(stdin, self.timeout)
            except subprocess.TimeoutExpired:
                _stop(child)
                message = _("git %(command)s took over %(seconds)s s and was stopped. Try again.")
                raise Refusal(message % {"command": args[0], "seconds": self.timeout}, 503) from None
        return child.returncode, output, errors


def wait_for(child: subprocess.Popen[bytes], should_stop: Callable[[], bool]) -> str | None:
    """Returns what it wrote to standard error, or None if it was stopped."""
    try:
        while not should_stop():
            with suppress(subprocess.TimeoutExpired):
                return child.communicate(timeout=0.1)[1].decode(errors="replace")
        return None
    finally:
        if child.returncode is None:
            _stop(child)


def _stop(child: subprocess.Popen[bytes]) -> None:
    """End a git with its children. On SIGTERM it removes its own locks."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(1)
        os.killpg(child.pid, signal.SIGKILL)


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _inherited() -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(INHERITED)}
    return env | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
