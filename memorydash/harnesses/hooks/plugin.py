"""Our folder in a harness's home: the program, and all that it needs to know while no server runs."""

import json
import os
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.harnesses.protocol import Offer
from memorydash.presence import names_in

PROGRAM = Path(__file__).with_name("program")
# A folder that holds none of these was not made by us.
MARKS = {"manifest.json", "folders-made.json", "python", "program"}
# No setting in the environment, and no site-packages: nothing of the project's can break it or slow it.
FLAGS = ["-E", "-S"]
# The rest is imported, since Python compiles a script anew each time.
SCRIPT = "import sys\nfrom program.{} import main\nmain(sys.path[0] + '/manifest.json')\n"
# Seconds, beyond the hook's own patience. Codex allows an interrupt and a session's end no more than 3.
TIMEOUTS = {"SessionStart": 10, "UserPromptSubmit": 10}
EVENTS = ("SessionStart", "UserPromptSubmit", "SubagentStart", "Stop", "PreCompact", "SessionEnd")
# Without these hints Codex asks before each call. The tools reach nothing but the hub, whose git keeps what changes.
HINTS = {"destructiveHint": False, "openWorldHint": False}


def relay_manifest(offer: Offer) -> dict[str, object]:
    tools = [
        {"name": t["name"], "description": t["description"], "inputSchema": t["parameters"], "annotations": HINTS}
        for t in offer.tools
    ]
    return {"state": str(settings.STATE_DIR), "serve": offer.serve, "tools": tools, "version": version("memorydash")}


def skill_file(skill: dict[str, str]) -> bytes:
    description = json.dumps(skill["description"], ensure_ascii=False)
    return f"---\nname: {skill['name']}\ndescription: {description}\n---\n\n{skill['content']}".encode()


def as_json(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


@dataclass(frozen=True)
class Plugin:
    """Its commands stay the same through upgrades and moves, since Codex would ask for trust again."""

    harness: str
    home: str
    folder: Path

    def handler(self, event: str) -> dict[str, object]:
        # With the folder gone, Python's status would be 2, which blocks the prompt.
        command = f"{shlex.join(self._command('hook'))} || true"
        return {"type": "command", "command": command, "timeout": TIMEOUTS.get(event, 3)}

    @property
    def relay(self) -> dict[str, object]:
        program, *arguments = self._command("relay")
        return {"command": program, "args": arguments}

    def files(self, offer: Offer) -> dict[Path, bytes | None]:
        files: dict[Path, bytes | None] = {
            self.folder / "program" / path.name: path.read_bytes() for path in PROGRAM.glob("*.py")
        }
        files |= {self.folder / f"{name}.py": SCRIPT.format(name).encode() for name in ("hook", "relay")}
        manifest = {"harness": self.harness, "home": self.home, **relay_manifest(offer)}
        return files | {self.folder / "manifest.json": as_json(manifest)}

    def write(self, files: dict[Path, bytes | None]) -> None:
        """None stands for a file that should not be there."""
        if self._is_the_users():
            raise Refusal(
                _("%s holds files that are not memorydash's. Give that folder another name.") % self.folder, 409
            )
        self._note_new_folders(files)
        if not self._links_to_python():
            (self.folder / "python").unlink(missing_ok=True)
            (self.folder / "python").symlink_to(os.path.realpath(sys.executable))
        for path, data in _outdated(files).items():
            if data is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path.resolve(), data)

    def holds(self, files: dict[Path, bytes | None]) -> bool:
        return self._links_to_python() and not _outdated(files)

    def is_ours(self) -> bool:
        """Whether it serves this state folder. A damaged one is ours to mend."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            return bool(json.loads((self.folder / "manifest.json").read_bytes())["state"] == str(settings.STATE_DIR))
        return not self._is_the_users()

    def remove(self) -> None:
        made = self._folders_made()
        if self.folder.exists() and not self._is_the_users():
            shutil.rmtree(self.folder.resolve())
            self.folder.unlink(missing_ok=True)  # if it was a link
        for folder in sorted(made, reverse=True):
            with suppress(OSError):  # it has come into use since
                os.rmdir(folder)

    def _is_the_users(self) -> bool:
        names = names_in(self.folder)
        return bool(names) and MARKS.isdisjoint(names)

    def _command(self, script: str) -> list[str]:
        return [str(self.folder / "python"), *FLAGS, str(self.folder / f"{script}.py")]

    def _links_to_python(self) -> bool:
        return os.path.realpath(self.folder / "python") == os.path.realpath(sys.executable)

    def _note_new_folders(self, files: dict[Path, bytes | None]) -> None:
        above = {folder for path, data in files.items() if data is not None for folder in path.parents}
        new = {str(folder) for folder in above if not folder.exists()}
        self.folder.mkdir(parents=True, exist_ok=True)
        if new:
            write_atomically(self.folder / "folders-made.json", as_json(sorted({*new, *self._folders_made()})))

    def _folders_made(self) -> list[str]:
        with suppress(OSError, ValueError):
            return list(json.loads((self.folder / "folders-made.json").read_bytes()))
        return []


def read_if_there(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _outdated(files: dict[Path, bytes | None]) -> dict[Path, bytes | None]:
    return {path: data for path, data in files.items() if read_if_there(path) != data}
