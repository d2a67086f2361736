"""Every door on a coding history, once and ten times over, in turn with `mh load` on the same hub."""

import json
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.history_logs import Json, repeated, write_logs
from benchmarks.sandbox import sandbox
from benchmarks.stage import milliseconds, resident, table
from tests.support.hooks import Hooks
from tests.support.project import Project
from tests.support.server import Server

SIZES = {"Once": (1, False), "Ten times": (10, False), "Ten times, reworded": (10, True)}
PROMPTS_PER_SESSION, ROUNDS = 5, 15
RECALLING = "A later prompt that recalls, dsh plugin"

type Plugin = Callable[..., tuple[float, Json]]
type Times = dict[str, list[float]]


@contextmanager
def plugin_of(project: Project) -> Iterator[Plugin]:
    """The installed plugin's own calls, with the greeting of each new connection, timed inside Node."""
    command = ["node", Path(__file__).with_name("plugin.mjs"), project.home / "memorydash-plugin/server.mjs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:

        def call(path: str, session: str, **body: object) -> tuple[float, Json]:
            body |= {"session_id": session, "cwd": str(project.path), "dsh_home": str(project.home)}
            print(json.dumps([path, body]), file=node.stdin, flush=True)
            return tuple(json.loads(node.stdout.readline()))

        yield call


class Work:
    """Sessions that go on in the history's own words."""

    def __init__(self, project: Project, plugin: Plugin, history: Json, seed: int) -> None:
        self.project, self.plugin, self.random = project, plugin, random.Random(seed)
        events = [event for session in history["sessions"] for event in session["events"]]
        self.typed, self.said = ([e["text"] for e in events if e["kind"] == kind] for kind in ("user", "say"))
        self.times: Times = defaultdict(list)
        self.turns = 0

    def turn(self, prompt: str) -> None:
        """Ends a turn. The `mh load` stands in for the time that a person takes to type the next prompt."""
        if self.turns % PROMPTS_PER_SESSION == 0:
            self.session, prompt = f"work-{self.turns}", "hey"
            self.log = self.project.log(self.session, clock=time.time())
            self.through_plugin("Session start, dsh plugin", "/hooks/session-start", prompt=prompt)
        self.turns += 1
        self.log.turn(prompt, "\n\n".join(f"{text} ({self.turns})" for text in self.random.sample(self.said, 5)))
        self.through_plugin("Save at a turn's end, dsh plugin", "/hooks/turn-end")
        self.timed("`mh load`", self.project.mh, "load")

    def through_plugin(self, name: str, path: str, session: str = "", **body: object) -> None:
        self.times[name].append(self.plugin(path, session or self.session, **body)[0])

    def timed(self, name: str, action: Callable[..., object], *arguments: object) -> None:
        self.times[name].append(milliseconds(lambda: action(*arguments)))

    def words(self) -> str:
        return " ".join(self.random.choice(self.typed).split()[:4]) or "test"


def later_prompts(work: Work, prompts: list[str]) -> None:
    for before, prompt in zip(["hey", *prompts], prompts, strict=False):
        work.turn(before)
        taken, answer = work.plugin("/hooks/prompt", work.session, prompt=prompt)
        work.times[RECALLING if answer["text"] else "A later prompt that recalls nothing, dsh plugin"].append(taken)


def other_doors(work: Work, server: Server, prompts: list[str]) -> None:
    hooks, path = Hooks(server, work.project), work.project.path

    def over_mcp(query: str) -> None:
        call = {"name": "mh_search", "arguments": {"query": query}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        assert not server.post(f"/mcp?{urlencode({'cwd': path})}", body)[1]["result"]["isError"]

    def page(address: str) -> None:
        assert server.request("GET", f"/sessions/{work.session}/{address}")[0] == 200

    def command(*arguments: str) -> None:
        subprocess.run([server.program, *arguments], cwd=path, env=server.env, check=True, capture_output=True)

    for number in range(ROUNDS):
        work.turn(work.random.choice(work.typed))
        first, later = work.random.sample(prompts, 2)
        work.through_plugin("A first prompt, dsh plugin", "/hooks/session-start", f"first-{number}", prompt=first)
        hooks.start(f"hook-{number}")
        hooks.prompt("hey", f"hook-{number}")
        work.timed("A later prompt, command hook", hooks.prompt, later, f"hook-{number}")
        work.through_plugin("`mh_search`, dsh plugin", "/tools/mh_search", arguments={"query": work.words()})
        work.through_plugin("`mh_search` by file, dsh plugin", "/tools/mh_search", arguments={"file": "main.go"})
        work.timed("`mh_search`, MCP", over_mcp, work.words())
        work.timed("Search, page", page, f"search/?{urlencode({'q': work.words()})}")
        work.timed("Overview, page", page, "overview/")
        work.timed("Suggested rules, page", page, "notes/suggestions/")
        if number < 5:
            work.timed("`search`, command", command, "search", "--", work.words())
            work.timed("`remember`, command", command, "remember", f"Build number {number} is kept.")
            note = {"text": f"Release {number} is frozen."}
            work.through_plugin("`mh_remember`, dsh plugin", "/tools/mh_remember", arguments=note)


@contextmanager
def serving(history: Json) -> Iterator[tuple[Server, Project]]:
    """With the history's logs, and an empty hub."""
    with sandbox() as server:
        project = server.project().with_hub()
        write_logs(history, project.home, project.path)
        server.command("connect", "dsh")
        yield server.start(), project


def import_from_home(history: Json) -> tuple[float, float]:
    """The milliseconds up to a first search, and the most that the server had resident meanwhile."""
    with serving(history) as (server, project):
        project.start()
        began, sizes = time.perf_counter(), []
        server.press("/workspaces/1/import/")
        while f"Saved: {len(history['sessions'])}." not in server.request("GET", "/workspaces/1/import/")[1]:
            assert time.perf_counter() - began < 600, server.errors
            sizes.append(resident(server))
            time.sleep(0.2)
        project.search("first")
        return (time.perf_counter() - began) * 1000, max([*sizes, resident(server)])


def measure(history: Json, prompts: list[str], seed: int, times: int, reworded: bool) -> dict[str, str]:
    logged = repeated(history, times, reworded=reworded)
    from_home, most_resident = import_from_home(logged)
    with serving(logged) as (server, project):
        importing = milliseconds(lambda: (server.command("import", project.path), project.search("first")))
        again = median(milliseconds(lambda: server.command("import", project.path)) for _ in range(3))
        with plugin_of(project) as plugin:
            work = Work(project, plugin, history, seed)
            later_prompts(work, prompts)
            other_doors(work, server, prompts)
        load = median(work.times.pop("`mh load`"))
        medians = {name: median(taken) for name, taken in sorted(work.times.items())}
        slow = {"From logs to a first search": importing, "The same, from Home": from_home, "Importing again": again}
        slow |= {name: medians.pop(name) for name in list(medians) if name.endswith("command")}
        return {
            "`mh load`": f"{load:.0f} ms",
            **{name: f"**{load / ms:.0f}×** ({ms:.1f} ms)" for name, ms in medians.items()},
            **{name: f"{ms / load:.1f} loads ({ms / 1000:.1f} s)" for name, ms in slow.items()},
            "The server, resident": f"{resident(server):.0f} MB",
            "The server at most, during an import from Home": f"{most_resident:.0f} MB",
        }


def real_text(history: Json, questions: list[Json], seed: int) -> None:
    prompts = [question["prompt"] for question in questions]
    random.Random(seed).shuffle(prompts)
    columns = [measure(history, prompts, seed, *size) for size in SIZES.values()]
    table(["Times faster than `mh load`", *SIZES], ([name, *(one[name] for one in columns)] for name in columns[0]))
