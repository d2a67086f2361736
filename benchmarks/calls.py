"""Hooks and tools over HTTP, each right after a save, in turn with the `mh` command that does the same."""

from collections import defaultdict
from statistics import median

from benchmarks.stage import SHAPES, Stage, milliseconds, resident, table
from tests.support.make_hub import NEEDLE
from tests.support.server import Server

ROUNDS = 15
# Right after a save these first index it. A moment later the server would have done that by itself.
INDEXING = ("Session start with recall", "A later prompt", "`mh_search`, a rare word", "`mh_search`, a common word")


def measure(stage: Stage) -> dict[str, tuple[float, float]]:
    project = stage.project
    pairs = {
        "Session start": (stage.start, ["load"]),
        "Session start with recall": (lambda: stage.start(stage.prompt()), ["load"]),
        "A later prompt": (lambda: project.prompt(stage.prompt(), stage.session), ["load"]),
        "`mh_list`": (lambda: project.tool("mh_list", stage.session), ["list"]),
        "`mh_status`": (lambda: project.tool("mh_status", stage.session), ["status"]),
        "`mh_search`, a rare word": (lambda: project.search(NEEDLE), ["search", NEEDLE]),
        "`mh_search`, a common word": (lambda: project.search("test"), ["search", "test"]),
        "`mh_load`, 20,000 tokens": (lambda: project.tool("mh_load", stage.session, budget=20_000), ["load"]),
    }
    project.search("first")  # builds the index
    ours, theirs = defaultdict(list), defaultdict(list)
    for _round in range(ROUNDS):
        stage.new_session()
        for name, (call, command) in pairs.items():
            stage.chat()
            ours["Save at a turn's end"].append(milliseconds(stage.save))
            ours[name].append(milliseconds(call))
            theirs[name].append(milliseconds(lambda command=command: project.mh(*command)))
            if name in INDEXING:
                ours[f"{name}, index ready"].append(milliseconds(call))
                theirs[f"{name}, index ready"].append(theirs[name][-1])
        theirs["Save at a turn's end"].append(
            milliseconds(lambda: project.mh("save", "--transcript", stage.transcript))
        )
        project.mh("rm", project.ref(stage.session))  # the hub keeps its size
        next(project.hub.glob(f"checkpoints/*/*_pi-{stage.transcript.stem[2:]}.md")).unlink()
        project.git("commit", "--quiet", "--all", "--message=tidy")
    return {name: (median(ours[name]), median(times)) for name, times in theirs.items()}


def calls(server: Server, seed: int) -> None:
    results = [measure(Stage(server, seed, *shape)) for shape in SHAPES.values()]
    rows = [
        [name, *(f"**{b / a:.0f}×** ({a:.1f} / {b:.0f})" for a, b in (r[name] for r in results))] for name in results[0]
    ]
    table(["Times faster (ms: ours / `mh`)", *SHAPES], rows)


def growth(server: Server, seed: int) -> None:
    columns = []
    for sessions in (5_000, 50_000):
        server.close()
        server.start()
        columns.append(_at_size(server, Stage(server, seed, sessions // 50, sessions, False)))
    small, large = columns
    rows = ([name, f"{small[name]:.1f}", f"{large[name]:.1f}", f"{large[name] / small[name]:.1f}"] for name in small)
    table(["Sessions, 50 a checkpoint", "5,000", "50,000", "Times as much"], rows)


def _at_size(server: Server, stage: Stage) -> dict[str, float]:
    project, times = stage.project, defaultdict(list)
    indexing = milliseconds(lambda: project.search("first"))
    calls = {
        "Session start, ms": stage.start,
        "A later prompt, ms": lambda: project.prompt(stage.prompt(), stage.session),
        "Search, a rare word, ms": lambda: project.search(NEEDLE),
        "Search, a common word, ms": lambda: project.search("test"),
        "Search, three new words each time, ms": lambda: project.search(" ".join(stage.prose.words(3))),
    }
    for _round in range(ROUNDS):
        stage.new_session()
        for name, call in calls.items():
            stage.chat()
            times["Save, ms"].append(milliseconds(stage.save))
            times[name].append(milliseconds(call))
    medians = {name: median(taken) for name, taken in times.items()}
    return {"First indexing, s": indexing / 1000, **medians, "Resident, MB": resident(server)}


def log_size(server: Server, seed: int) -> None:
    stages = {size: Stage(server, seed, 3, 20, False) for size in (1, 50)}
    for size, stage in stages.items():
        for _turn in range(10):
            stage.chat()
            stage.log.tool_result((" ".join(stage.prose.words(20_000)) * size)[: size * 100_000])
        stage.save()
    times = defaultdict(list)
    for size, stage in list(stages.items()) * ROUNDS:
        stage.chat()
        times[size].append(milliseconds(stage.save))
    table(["Log", "Saving one more turn"], ([f"{size} MB", f"{median(t):.1f} ms"] for size, t in times.items()))
