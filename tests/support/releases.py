"""What a released memorydash stored, as recorded by scripts/record_release.py in tests/releases/."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.project import run

RECORDINGS = Path(__file__).parents[1] / "releases"
ROOT = "@ROOT@"  # stands for the folder that held the projects, the state and the harness's home


def restore(name, folder):
    recording = json.loads((RECORDINGS / f"{name}.json").read_text().replace(ROOT, str(folder)))
    for project, history in recording["hubs"].items():
        hub = folder / project / ".memoryhub"
        run("git", "init", "-q", folder / project)
        run("git", "init", "-q", hub)
        run("git", "fast-import", "--quiet", cwd=hub, stdin=history)
        run("git", "reset", "-q", "--hard", cwd=hub)
    for path in recording["folders"]:
        (folder / path).mkdir(parents=True, exist_ok=True)
    for path, text in recording["files"].items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    for path, statements in recording["databases"].items():
        (folder / path).parent.mkdir(mode=0o700, exist_ok=True)
        with closing(sqlite3.connect(folder / path)) as database:
            database.executescript("\n".join(statements))
