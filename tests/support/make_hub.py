"""Generate a MemoryHub (mh 0.3/0.4 on-disk format) for tests and benchmarks.

    make_hub.py PROJECT_DIR --size small|medium|large [--all-current] [--seed N]
    make_hub.py PROJECT_DIR --checkpoints 7 --sessions 90 --kb 4 --cjk 0

Standard library and the git binary only. Files are written directly and committed
once. The same arguments give the same bytes and the same commit id.
"""

import argparse
import itertools
import os
import random
import subprocess
import uuid
from datetime import datetime, timedelta
from pathlib import Path

SIZES = {"small": (3, 20), "medium": (20, 500), "large": (100, 5000)}
NEEDLE = "zanzibar-quokka"  # planted in every 100th session: a rare search term
COMMON = """the to a and of in is it that we for this on with not so but when should now
test file request error cache user query model view index migration worker queue token
timeout retry schema config deploy branch commit lock thread session template handler
fails returns needs keeps reads writes moved added removed renamed checked because after
before instead slow stale empty missing duplicate latency database endpoint fixture""".split()
SYLLABLES = "ba con de ex fi gra hy in jo ka lo mer nu or pre qui re sta tor un ver wi".split()
TOPICS = """auth billing search ingest reports onboarding api mobile infra perf
design export alerts admin sync payments docs storage release cleanup""".split()
CHINESE = "我们 需要 缓存 数据 接口 测试 失败 修改 配置 迁移 队列 超时 因为 所以 已经 部署".split()
MODELS = ["deepseek-chat", "deepseek-reasoner", "local/coder-32b", ""]
START = datetime(2026, 1, 5, 9, 0)


class Prose:
    """Zipf-distributed words arranged as paragraphs, lists and code blocks."""

    def __init__(self, rng):
        self.rng = rng
        rare = ["".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(12000)]
        vocab = COMMON + rare
        weights = list(itertools.accumulate(1 / rank for rank in range(2, len(vocab) + 2)))
        self.pool = rng.choices(vocab, cum_weights=weights, k=400_000)

    def words(self, n):
        at = self.rng.randrange(len(self.pool) - n)
        return self.pool[at : at + n]

    def sentence(self, chinese):
        if chinese:
            return "".join(self.rng.choices(CHINESE, k=self.rng.randint(5, 14))) + "。"
        return " ".join(self.words(self.rng.randint(6, 22))).capitalize() + "."

    def block(self, chinese):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.15:
            a, b, c, d = self.words(4)
            return f"```python\ndef {a}_{b}({c}_id):\n    return {d}_x.get({rng.randrange(999)})\n```"
        if roll < 0.35:
            return "\n".join(
                "- `src/{}/{}.py` — ".format(*self.words(2)) + self.sentence(chinese) for _ in range(rng.randint(2, 4))
            )
        return " ".join(self.sentence(chinese) for _ in range(rng.randint(1, 4)))


def session_text(prose, sid, size, chinese, needle):
    rng, model = prose.rng, prose.rng.choice(MODELS)
    label = f" — `{model}`" if model else ""
    exchanges, used = [], 200
    while used < size - 500 or not exchanges:
        n = len(exchanges) + 1
        question = " ".join(prose.sentence(chinese) for _ in range(rng.randint(1, 3)))
        if needle and n == 1:
            question += f" Remember {NEEDLE}."
        answer = "\n\n".join(prose.block(chinese) for _ in range(rng.randint(1, 6)))
        exchanges.append(f"## User {n}\n\n{question}\n\n## Agent {n}{label}\n\n{answer}\n")
        used += len(exchanges[-1].encode())
    count = f"{len(exchanges)} exchange" + ("s" if len(exchanges) > 1 else "")
    return (
        f"# Session Context\n\n_Pure dialog extracted from `gen_{sid}.jsonl` (session `{sid}`). "
        f"{count}. Tool calls, results, and internal reasoning removed._\n\n"
    ) + "\n---\n\n".join(exchanges)


def make_hub(project, checkpoints, sessions, kb=8.0, seed=1, all_current=False, cjk=0.05):
    """Create PROJECT/.memoryhub (must not exist); the last checkpoint is current."""
    rng = random.Random(seed)
    prose = Prose(rng)
    hub = Path(project) / ".memoryhub"
    hub.mkdir(parents=True)
    step = min(timedelta(minutes=47), timedelta(days=200) / max(sessions, 1))  # so that none lies in the future
    names, dirs = [], []
    for i in range(checkpoints):
        lap, topic = divmod(i, len(TOPICS))
        names.append(TOPICS[topic] + (f"-{lap + 1}" if lap else ""))
        created = START + step * (i * sessions // checkpoints) + timedelta(seconds=i)
        dirs.append(hub / "checkpoints" / f"{created:%Y-%m-%d_%H%M%S}_{names[-1]}")
        dirs[-1].mkdir(parents=True)
    for i in range(sessions):
        sid = uuid.UUID(int=rng.getrandbits(128), version=4)
        size = kb * 1024 * rng.uniform(0.4, 1.6)
        text = session_text(prose, sid, size, rng.random() < cjk, i % 100 == 0)
        home = dirs[-1] if all_current else dirs[i * checkpoints // sessions]
        name = f"{START + step * (i + 1):%Y-%m-%d_%H%M}_pi-{sid.hex[:12]}.md"
        (home / name).write_bytes(text.encode())
    if checkpoints >= 3:  # one link that does not touch the current checkpoint
        (hub / "links.toml").write_text('links = [\n  ["{}", "{}"],\n]\n'.format(*names[:2]))
    (hub / ".gitignore").write_text("/current\n")
    (hub / "README.md").write_text("# Generated hub\n")
    (hub / "current").write_text(names[-1] + "\n")

    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    when = "2026-01-05T09:00:00+00:00"
    env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    env.update(GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when)
    for args in (
        ["init", "-q", "-b", "main"],
        ["config", "user.name", "Generated"],
        ["config", "user.email", "generated@example.invalid"],
        ["-c", "core.compression=1", "-c", "core.bigFileThreshold=1", "add", "-A"],  # one pack
        ["-c", "gc.auto=0", "commit", "-q", "-m", "generated hub"],
    ):
        subprocess.run(["git", "-C", str(hub), *args], check=True, env=env)
    return hub


def main():
    ap = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    ap.add_argument("project")
    ap.add_argument("--size", choices=SIZES, default="small")
    ap.add_argument("--checkpoints", type=int)
    ap.add_argument("--sessions", type=int)
    ap.add_argument("--kb", type=float, default=8.0, help="mean session size")
    ap.add_argument("--cjk", type=float, default=0.05, help="share of Chinese sessions")
    ap.add_argument("--seed", type=int, default=1)
    ap.add_argument("--all-current", action="store_true", help="every session in one checkpoint")
    a = ap.parse_args()
    checkpoints, sessions = SIZES[a.size]
    sessions = sessions if a.sessions is None else a.sessions
    print(make_hub(a.project, a.checkpoints or checkpoints, sessions, a.kb, a.seed, a.all_current, a.cjk))


if __name__ == "__main__":
    main()
