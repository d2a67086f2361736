"""A whole prompt hook of Claude Code or Codex, process start included, in turn with `mh load`.

python -m benchmarks.hook history.json.gz questions.json

It takes the same files as benchmarks.history.
"""

import subprocess
from collections import defaultdict
from statistics import median

from benchmarks.history import Given, named_files, scores
from benchmarks.history_logs import write_logs
from benchmarks.sandbox import sandbox
from benchmarks.stage import milliseconds, resident, table
from memorydash.hub.tokens import tokens
from tests.support.hooks import Hooks

ROUNDS = 40


def time_later_prompts(hooks: Hooks, prompts: list[str]) -> None:
    project, times = hooks.project, defaultdict(list)
    caller = {"harness": "claude", "home": str(hooks.home)}
    for number, prompt in enumerate(prompts):
        whole, bare = f"whole-{number}", f"bare-{number}"
        for session in (whole, bare):
            hooks.start(session)
            hooks.prompt("hey", session)
        actions = {
            "`mh load`": lambda: project.mh("load"),
            "The whole hook": lambda p=prompt, s=whole: hooks.prompt(p, s),
            "Of which the server's recall": lambda p=prompt, s=bare: project.call(
                "/hooks/prompt", s, prompt=p, **caller
            ),
            "Of which a shell and Python starting": lambda: subprocess.run(
                "./python -E -S -c pass || true", shell=True, cwd=hooks.plugin
            ),
        }
        for name, action in actions.items():
            times[name].append(milliseconds(action))
    ratios = {name: median(a / b for a, b in zip(times["`mh load`"], ms, strict=True)) for name, ms in times.items()}
    rows = ([name, f"{median(ms):.1f}", f"1/{ratios[name]:.1f}"] for name, ms in times.items())
    table(["A later prompt", "Median ms", "Of `mh load`"], rows)


def main() -> None:
    history, questions = named_files(__doc__)
    with sandbox() as server:
        project = server.project().with_hub()
        write_logs(history, project.home, project.path)
        server.command("import", project.path)
        hooks = Hooks(server, project)
        server.start()
        project.search("anything")
        time_later_prompts(hooks, [question["prompt"] for question in questions[:: max(len(questions) // ROUNDS, 1)]])

        trials = []
        for number, question in enumerate(questions):
            text = hooks.start(f"first-{number}") + hooks.prompt(question["prompt"], f"first-{number}")
            trials.append((question, Given(text, tokens(text), 0, 0)))
        print(f"Found at the first prompt, within Claude Code's limits: {scores(trials)['Found']}")
        before = resident(server)
        assert server.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})[0] == 200
        print(f"The server holds {before}, and {resident(server)} once MCP has been used.")


if __name__ == "__main__":
    main()
