"""Uses a released memorydash, and records all that it stored, for tests/test_releases.py.

python -m scripts.record_release format-1 PATH/TO/THAT/RELEASE/bin/memorydash
"""

import json
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.releases import RECORDINGS, ROOT
from tests.support.server import Server


def use(server: Server) -> None:
    server.command("connect")
    shop, other, quiet = (server.project(name).with_hub() for name in ("shop", "other", "quiet"))
    shop.note("MEMORY.md", "Prices are kept in cents.")
    settings = "/admin/memorydash/configuration/1/change/"
    switches = dict.fromkeys(["load_at_start", "save_every_turn", "mask_secrets", "register_tools", "memory_tab"], "on")
    numbers = {"checkpoint_budget": 12_000, "notes_budget": 9000, "largest_notes_file": 65_536, "recall_share": 50}
    numbers |= {"fallback_window": 128_000, "pool_size": 2, "map_idle_time": 600, "child_timeout": 20}
    server.press(settings, recall_scope="loaded", **switches, **numbers)

    shop.start("curated")
    shop.log("curated", packed=False).chat(1, 2, 3, 4)
    shop.save("curated")
    shop.mh("edit", shop.ref("curated"), "-x", "1", "--agent", "edited")
    shop.mh("rm", shop.ref("curated"), "-x", "2")
    server.curate("curated", 3, keep=False)

    shop.log("deleted", packed=False).turn("DELETED", "a")
    shop.save("deleted")
    shop.mh("rm", shop.ref("deleted"))

    shop.log("summarised", packed=False).chat(1, 2)
    shop.save("summarised")
    shop.mh("edit", shop.ref("summarised"), "-x", "2", "--agent", "edited")
    shop.tool("mh_save", "summarised", summary="THE SUMMARY")

    log = shop.log("paused", packed=False).chat(1)
    shop.save("paused")
    time.sleep(0.01)
    server.press("/sessions/paused/pause/", paused="yes")
    log.turn("PAUSED", "a")
    shop.save("paused")
    shop.log("unreported", packed=False).turn("PAUSED", "a")
    time.sleep(0.01)
    server.press("/sessions/paused/pause/", paused="no")

    log = shop.log("goal", packed=False).turn("hi", "Hello.")
    log.user('<goal_round>\nObjective: "Port it."\nRound: 1/9\n</goal_round>', kind="goal").assistant("Ported.")
    log.chat(2)
    shop.save("goal")

    log = shop.log("moved", packed=False).chat(1)
    shop.save("moved")
    log.event("working-directory/change", {"cwd": str(other.path)}).chat(2)
    other.save("moved")

    log = other.log("sidetracked", packed=False).chat(1)
    other.save("sidetracked")
    other.git("switch", "-qc", "side")
    for session in (log.chat(2), other.log("only-on-the-side", packed=False).chat(1)):
        other.save(session.id)
    other.git("switch", "-q", "main")

    quiet.start("quiet")
    server.press("/sessions/quiet/pause/", paused="yes")
    quiet.log("quiet", packed=False).turn("PAUSED", "a")


def stored(server: Server) -> dict[str, object]:
    root, database = server.folder, server.state / "memorydash.sqlite3"
    patterns = ["dsh/**/*", "*/memory/*", "*/.memoryhub/current", "*/.memoryhub/.git/memorydash/**/*.json"]
    files = sorted(path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    projects = [server.project(hub.parent.name) for hub in sorted(root.glob("*/.memoryhub"))]
    with closing(sqlite3.connect(database)) as db:
        statements = [*db.iterdump(), f"PRAGMA user_version={db.execute('PRAGMA user_version').fetchone()[0]};"]
    return {
        "hubs": {project.path.name: project.git("fast-export", "--all") for project in projects},
        "folders": sorted(str(path.relative_to(root)) for path in root.glob("*/.memoryhub/checkpoints/*")),
        "files": {str(path.relative_to(root)): path.read_text() for path in files},
        "databases": {str(database.relative_to(root)): statements},
    }


def main() -> None:
    name, program = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HOME": f"{folder}/home", "GIT_CONFIG_NOSYSTEM": "1"}
        os.environ |= {f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")}
        os.environ |= {f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")}
        with closing(Server(folder, Path(program))) as server:
            use(server.start())
        text = json.dumps(stored(server), indent=1, ensure_ascii=False)
    # The harness names its folders of logs after the projects' paths.
    text = text.replace(folder.strip("/").replace("/", "-"), "root")
    text = text.replace(folder, ROOT).replace(sys.prefix, f"{ROOT}/venv")
    (RECORDINGS / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
