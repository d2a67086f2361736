"""Recall and search on a LoCoMo file, beside `mh load`. See docs/performance.md.

python -m benchmarks.recall locomo10.json
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import batched, count, takewhile
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.sandbox import sandbox
from tests.support.project import Project

UNRELATED = Path(__file__).with_name("unrelated-prompts.txt").read_text().splitlines()


def store(project: Project, conversation: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """One saved session per LoCoMo session, two turns an exchange. Returns each turn's text and file."""
    turns = {}
    for number in takewhile(lambda number: f"session_{number}" in conversation, count(1)):
        session = conversation[f"session_{number}"]
        held = datetime.strptime(conversation[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        texts = [f"{turn['speaker']}: {turn['text'].strip()}" for turn in session]
        path = project.put(
            f"s{number}", *((*pair, "")[:2] for pair in batched(texts, 2, strict=False)), stamp=f"{held:%Y-%m-%d_%H%M}"
        )
        turns |= {turn["dia_id"]: (text, path.name) for turn, text in zip(session, texts, strict=True)}
    return turns


def questions(sample: dict[str, Any], turns: dict[str, tuple[str, str]]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for item in sample["qa"]:
        evidence = [turns[name] for name in re.findall(r"D\d+:\d+", " ".join(item["evidence"])) if name in turns]
        if item["category"] <= 4 and evidence:
            yield item["question"], evidence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--budget", type=int, default=4000)
    options = parser.parse_args()

    shares: dict[str, list[float]] = defaultdict(list)
    pooled: dict[str, list[bool]] = defaultdict(list)

    def score(name: str, found: list[bool]) -> None:
        shares[name].append(mean(found))
        pooled[name] += found

    with sandbox() as server:
        server.start()
        for number, sample in enumerate(json.loads(options.locomo.read_text())):
            project = server.project(f"conversation-{number}").with_hub()
            turns = store(project, sample["conversation"])
            newest = project.mh("load", "--budget", options.budget)
            for question, evidence in questions(sample, turns):
                given, hits = (
                    project.start(prompt=question, budget=options.budget)["text"],
                    project.search(question, limit=5),
                )
                score("Evidence turns in `mh load`", [text in newest for text, _ in evidence])
                score("Evidence turns at session start", [text in given for text, _ in evidence])
                score("Evidence sessions in the top five", [file in hits for file in {file for _, file in evidence}])
            for prompt in UNRELATED:
                sources = project.start(prompt=prompt, budget=options.budget)["sources"]
                score("Unrelated prompts that recall something", [any(s["kind"] == "recalled" for s in sources)])

    print("| | Prompts | Mean over prompts | Pooled |\n|---|---|---|---|")
    for name, values in shares.items():
        print(f"| {name} | {len(values)} | {mean(values):.3f} | {mean(pooled[name]):.3f} |")


if __name__ == "__main__":
    main()
