"""Starting the server and the commands, importing, and many sessions at once."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median

from benchmarks.stage import SHAPES, Stage, milliseconds, table
from tests.support.server import Server


def cold_start(server: Server, seed: int) -> None:
    """As the plugin does it: start the process, then ask every 15 ms."""
    small = Stage(server, seed, *SHAPES["20 sessions"])
    large = Stage(server, seed, *SHAPES["5,000 in 100 checkpoints"])

    def deliver(stage: Stage) -> None:
        command = [sys.executable, "-P", "-m", "memorydash", "serve", "--background", "--port=0"]
        server.process = subprocess.Popen(command, env=server.env, cwd=server.state)
        while True:
            with suppress(OSError):
                assert stage.start(stage.prompt())["text"]
                return
            time.sleep(0.015)

    rows = []
    for name, stage in (("20 sessions", small), ("5,000 sessions", large)):
        stage.project.search("first")
        ours, theirs = [], []
        for _round in range(9):
            server.close()
            theirs.append(milliseconds(lambda: small.project.mh("load")))
            ours.append(milliseconds(lambda stage=stage: deliver(stage)))
        rows.append([name, f"{median(ours):.0f} ms", f"{median(ours) / median(theirs):.1f}"])
    table(["From no server to memory", "Time", "Times a small `mh load`"], rows)


def commands(server: Server, seed: int) -> None:
    stage = Stage(server, seed, *SHAPES["20 sessions"])
    for _session in range(1000):
        stage.new_session()
        for _turn in range(8):
            stage.chat()
    path = stage.project.path
    rows = [
        [f"`import`, 1,000 {kind}", f"{milliseconds(lambda: server.command('import', path)):,.0f}"]
        for kind in ("new sessions", "saved ones")
    ]
    for arguments in (
        ["open", "--print"],
        ["connect"],
        ["disconnect"],
        ["export", stage.session],
        ["doctor"],
        ["--help"],
    ):
        time_taken = median(milliseconds(lambda a=arguments: server.attempt(*a)) for _ in range(5))
        rows.append([f"`{arguments[0]}`", f"{time_taken:.0f}"])
    table(["Command", "ms"], rows)


def crowd(server: Server, seed: int) -> None:
    quiet = Stage(server, seed, *SHAPES["20 sessions"])
    busy = [Stage(server, seed + number, *SHAPES["20 sessions"]) for number in range(4)]
    large = Stage(server, seed, *SHAPES["5,000 in one checkpoint"])
    slow = Stage(server, seed, *SHAPES["20 sessions"])
    (slow.project.hub / ".git/info/attributes").write_text("*_dsh-*.md filter=slow\n")
    slow.project.git("config", "--global", "filter.slow.clean", "sleep 1; cat")
    slow.chat()

    def session(number: int) -> None:
        project, name = busy[number % len(busy)].project, f"crowd-{number}"
        log = project.log(name)
        for turn in range(5):
            project.start(name, prompt="timeout")
            log.chat(turn)
            assert project.save(name)["saved"]
        assert len(project.turns(name)) == 5

    loads = {
        "Nothing else": lambda: [time.sleep(1)],
        "32 sessions starting and saving, in 4 other workspaces": lambda: list(threads.map(session, range(32))),
        "A save whose git takes seconds": slow.save,
        "A first indexing of 5,000 sessions": lambda: large.project.search("first"),
    }
    rows = []
    with ThreadPoolExecutor(33) as threads:
        for name, load in loads.items():
            work, times = threads.submit(load), []
            while not work.done():
                times.append(milliseconds(quiet.start))
                time.sleep(0.02)
            work.result()  # any error ends the benchmark
            rows.append([name, f"{median(times):.1f}", f"{max(times):.0f}"])
    table(["A session's start, during", "Median ms", "Worst ms"], rows)
