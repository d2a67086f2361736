"""Turns that no typed prompt starts: a goal's rounds, and scheduled reminders."""

import json
import re

from memorydash.harnesses.reader import Record

# The harness wraps the person's words in instructions of its own, as a JSON string after one of these labels.
WORDS = re.compile(r'(?:^Objective: |^reminder_prompt_json: |"reminder_prompt":)("(?:[^"\\]|\\.)*+")', re.MULTILINE)


def task_of(source: Record, text: str) -> str:
    """The prompt that stands for such a turn."""
    if (number := source.get("round", 1)) != 1:
        return f"[goal, round {number}]"
    words = "\n\n".join(json.loads(found, strict=False) for found in WORDS.findall(text)) or text
    return f"[goal] {words}" if source["kind"] == "goal" else f"[scheduled] {words}"
