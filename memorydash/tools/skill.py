"""The skill, which tells a model when to use the tools."""

import shlex
from pathlib import Path

from memorydash.programs import PYTHON

DESCRIPTION = (
    "The project's memory of earlier sessions: when to search or load it, how to remember a rule, how to save or "
    "summarise this session, and checkpoints. 项目记忆：回忆、记住、保存、总结、检查点。"
)


def skill() -> dict[str, str]:
    text = Path(__file__).with_suffix(".md").read_text(encoding="utf-8")
    content = text.replace("{mh}", shlex.join([*PYTHON, "memoryhub"]))
    return {"name": "mh", "description": DESCRIPTION, "content": content}
