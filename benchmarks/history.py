"""Recall on a coding history, beside `mh load`. See docs/performance.md.

python -m benchmarks.history FOLDER

The folder has history.json.gz (see history_logs.py) and questions.json.
A question has a `kind`, a `prompt`, and `needs`: facts, each a list of wordings of which any one counts. One of kind
`reversed` also has `stale`, the outdated wordings. One of kind `quiet` should recall nothing.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.history_logs import Json, write_logs
from benchmarks.sandbox import sandbox
from benchmarks.stage import table
from memorydash.hub.naming import session_key
from memorydash.hub.tokens import tokens
from tests.support.hooks import Hooks
from tests.support.project import Project

FILES_CHECKED = 10


class Given(NamedTuple):
    text: str  # all that the model has
    tokens: int  # that this prompt added
    recalled: int


type Trial = tuple[Json, Given]


def ask(project: Project, hook: str, session: str, prompt: str, earlier: str = "") -> Given:
    answer = project.call(f"/hooks/{hook}", session, prompt=prompt)
    recalled = sum(source["tokens"] for source in answer["sources"] if source["kind"] == "recalled")
    return Given(f"{earlier}\n{answer['text']}", tokens(answer["text"]), recalled)


def as_second_prompt(project: Project, session: str, prompt: str) -> Given:
    return ask(project, "prompt", session, prompt, ask(project, "session-start", session, "hey").text)


def in_claude_code(hooks: Hooks, session: str, prompt: str) -> Given:
    text = hooks.start(session) + (recalled := hooks.prompt(prompt, session))
    return Given(text, tokens(text), tokens(recalled))


def mh_load(project: Project) -> Given:
    text = project.mh("load")
    return Given(text, tokens(text), 0)


def has_any(wordings: Sequence[str], text: str) -> bool:
    """Letter case, spacing and Markdown's emphasis do not count."""

    def plain(text: str) -> str:
        return " ".join(text.replace("*", "").replace("`", "").casefold().split())

    text = plain(text)
    return any(plain(wording) in text for wording in wordings)


def found(trials: Sequence[Trial]) -> float:
    return mean(mean(has_any(fact, given.text) for fact in question["needs"]) for question, given in trials)


def scores(trials: Sequence[Trial]) -> dict[str, str]:
    def of(*kinds: str, among: Sequence[Trial] = trials) -> list[Trial]:
        return [trial for trial in among if trial[0]["kind"] in kinds]

    kinds = [kind for kind in dict.fromkeys(question["kind"] for question, _ in trials) if kind != "quiet"]
    alone = [not found([(q, given)]) and has_any(q["stale"], given.text) for q, given in of("reversed")]
    return {
        "Found": f"{found(of(*kinds)):.3f}",
        "Found, even questions": f"{found(of(*kinds, among=trials[::2])):.3f}",
        "Found, odd questions": f"{found(of(*kinds, among=trials[1::2])):.3f}",
        **{f"Found, {kind}": f"{found(of(kind)):.3f}" for kind in kinds},
        "Median tokens added": f"{median(given.tokens for _, given in of(*kinds)):,.0f}",
        "Most tokens added": f"{max(given.tokens for _, given in trials):,}",
        "Mean tokens recalled for a quiet prompt": f"{mean([given.recalled for _, given in of('quiet')] or [0]):,.0f}",
        "Reversals with the outdated side alone": f"{sum(alone)} of {len(alone)}",
    }


def last_edits_found(project: Project, history: Json) -> int:
    """For how many of the most edited files the first hit is the exchange of the last edit."""
    counts: Counter[str] = Counter()
    last = {}
    for session in sorted(history["sessions"], key=lambda session: session["start"]):
        number = 0
        for event in session["events"]:
            number += event["kind"] == "user"
            if event["kind"] == "edit":
                counts[event["path"]] += 1
                last[event["path"]] = session_key(session["id"], "dsh"), str(number)
    right = 0
    for path, _ in counts.most_common(FILES_CHECKED):
        text = project.tool("mh_search", file=path)["text"]
        hit = re.search(r"_(dsh-\w+)\.md.*\n\s*(?:exchange |#)(\d+)", text)
        right += hit is not None and hit.groups() == last[path]
    return right


def read_history(folder: Path) -> tuple[Json, list[Json]]:
    history = gzip.decompress((folder / "history.json.gz").read_bytes())
    return json.loads(history), json.loads((folder / "questions.json").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    history, questions = read_history(parser.parse_args().folder)
    with sandbox() as server:
        project = server.project().with_hub()
        write_logs(history, project.home, project.path)
        server.command("import", project.path)
        server.start()
        loaded = mh_load(project)
        prompts = list(enumerate(question["prompt"] for question in questions))
        hooks = Hooks(server, project)
        runs = {
            "`mh load`": [loaded] * len(prompts),
            "First prompt": [ask(project, "session-start", f"first-{n}", prompt) for n, prompt in prompts],
            "Second prompt": [as_second_prompt(project, f"second-{n}", prompt) for n, prompt in prompts],
            "First prompt in Claude Code": [in_claude_code(hooks, f"claude-{n}", prompt) for n, prompt in prompts],
        }
        columns = [scores(list(zip(questions, run, strict=True))) for run in runs.values()]
        table(["", *runs], ([name, *(column[name] for column in columns)] for name in columns[0]))
        right = last_edits_found(project, history)
        print(f"The first hit is the last edit for {right} of the {FILES_CHECKED} most edited files.")


if __name__ == "__main__":
    main()
