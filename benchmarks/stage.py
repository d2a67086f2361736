"""A generated hub with a session that goes on chatting in it, and a stopwatch."""

import json
import random
import time
from collections.abc import Callable, Iterable
from itertools import count

import psutil

from tests.support.make_hub import Prose, make_hub
from tests.support.server import Server

SHAPES = {
    "20 sessions": (3, 20, False),
    "5,000 in 100 checkpoints": (100, 5000, False),
    "5,000 in one checkpoint": (100, 5000, True),
}
_names = count()


class Stage:
    def __init__(self, server: Server, seed: int, checkpoints: int, sessions: int, all_current: bool) -> None:
        self.name = f"stage-{next(_names)}"
        self.project = server.project(self.name)
        make_hub(self.project.path, checkpoints, sessions, seed=seed, all_current=all_current)
        self.project.git("status")  # leaves git's index as it is in a hub that has been in use
        self.prose = Prose(random.Random(seed))
        self.new_session()

    def new_session(self) -> None:
        self.session = f"{self.name}-{next(_names)}"
        self.log = self.project.log(self.session, clock=time.time())
        self.transcript = self.project.path / f"t_{next(_names)}.jsonl"

    def chat(self) -> None:
        """One more turn, a little later, both in our log and in a transcript for mh."""
        question, answer = self.prose.sentence(False), "\n\n".join(self.prose.block(False) for _ in range(4))
        self.log.clock += 30
        self.log.turn(question, answer)
        with self.transcript.open("a") as file:
            for role, text in (("user", question), ("assistant", answer)):
                print(json.dumps({"type": "message", "message": {"role": role, "content": text}}), file=file)

    def save(self) -> None:
        assert self.project.save(self.session)["saved"]

    def start(self, prompt: str = "") -> dict[str, object]:
        return self.project.start(f"new-{next(_names)}", prompt=prompt)

    def prompt(self) -> str:
        """Like a question about earlier work: a sentence in the hub's own words."""
        return " ".join(self.prose.words(14))


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def resident(server: Server) -> float:
    """In megabytes."""
    return psutil.Process(server.address["pid"]).memory_info().rss / 1e6


def table(heading: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    heading = list(heading)
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
