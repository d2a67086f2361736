"""How long forgetting takes: python -m benchmarks.forgetting"""

import os
import random
import resource
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.make_hub import NEEDLE, Prose, make_hub, session_text
from tests.support.project import BIN, run
from tests.support.traces import traces

COMMITS, TURNS = 1700, 17


def many_sessions(project):
    return make_hub(project, 100, 5000)


def many_commits(project):
    """Sessions that grow by a commit a turn. Every tenth has the text from its first turn on."""
    hub, prose, stream = make_hub(project, 1, 1), Prose(random.Random(1)), []
    [folder] = hub.glob("checkpoints/*")
    for session in range(COMMITS // TURNS):
        text = session_text(prose, f"{session:032x}", 60_000, False, session % 10 == 0).encode()
        path = f"checkpoints/{folder.name}/2026-02-01_0900_dsh-{session:016x}.md"
        for turn in range(1, TURNS + 1):
            data, parent = (
                text[: text.rfind(b"\n", 0, len(text) * turn // TURNS) + 1],
                "" if stream else "from main^0\n",
            )
            head = f"commit refs/heads/main\ncommitter A <a@example.invalid> 1 +0000\ndata 5\nsave:\n{parent}"
            stream.append(f"{head}M 100644 inline {path}\ndata {len(data)}\n".encode() + data)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=hub, input=b"".join(stream), check=True)
    run("git", "reset", "--hard", cwd=hub)
    return hub


def main():
    for make in (many_sessions, many_commits):
        with TemporaryDirectory() as scratch:
            hub = make(Path(scratch, "project"))
            homes = {"HOME": scratch, "MEMORYDASH_HOME": f"{scratch}/state", "DSH_HOME": f"{scratch}/dsh"}
            options = {"cwd": hub.parent, "env": {"PATH": os.environ["PATH"], "PYTHONPATH": os.getcwd()} | homes}
            subprocess.run([BIN / "memorydash", "forget", "--yes", " "], capture_output=True, **options)  # migrates
            for text in (NEEDLE, "migration"):
                began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                lines = run(BIN / "memorydash", "forget", text, "--yes", "--yes", **options).splitlines()
                cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
                found = lines[lines.index("Forgotten.") - 1]
                print(f"{make.__name__}, {text}: {time.monotonic() - began:.1f} s, {cpu:.1f} s of CPU. {found}")
                assert not traces(text, hub)


if __name__ == "__main__":
    main()
