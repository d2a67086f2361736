"""Tells the person's words from all else that Claude Code records as the user's."""

import re
from enum import Enum, auto
from typing import NamedTuple

from memorydash.harnesses.reader import Record, text_of

# What Claude Code, a hook or an editor puts before the person's words, or in a block beside them.
ADDED = re.compile(r"\A(?:\s*<(system-reminder|user-prompt-submit-hook|ide_\w+)>.*?</\1>\s*)+", re.DOTALL)
COMMAND_NAME = re.compile(r"<command-name>(.*?)</command-name>")
COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)


class Kind(Enum):
    WORDS = auto()
    COMMAND = auto()  # typed after / or !
    SHELL_OUTPUT = auto()
    INTERRUPT = auto()
    OTHER = auto()


class Prompt(NamedTuple):
    kind: Kind
    text: str = ""
    attachments: tuple[str, ...] = ()


def read_prompt(blocks: list[Record], record: Record) -> Prompt:
    if (record.get("origin") or {}).get("kind", "human") != "human":
        return Prompt(Kind.OTHER)
    text = text_of([block | {"text": ADDED.sub("", block["text"])} for block in blocks if block["type"] == "text"])
    attachments = tuple(f"[{block['type']}]" for block in blocks if block["type"] in ("image", "document"))
    if record.get("promptSource") not in ("typed", "queued") and (marked := _marked(text)):
        return marked
    return Prompt(Kind.WORDS if text.strip() or attachments else Kind.OTHER, text, attachments)


def _marked(text: str) -> Prompt | None:
    if text.startswith(("<command-name>", "<command-message>")) and (name := COMMAND_NAME.search(text)):
        arguments = COMMAND_ARGUMENTS.search(text)
        typed = f"{name[1]} {arguments[1] if arguments else ''}".strip()
        return Prompt(Kind.COMMAND if typed else Kind.OTHER, typed)
    if text.startswith("<bash-input>"):
        return Prompt(Kind.COMMAND, "!" + text.removeprefix("<bash-input>").removesuffix("</bash-input>"))
    if text.startswith(("<bash-stdout>", "<bash-stderr>")):
        return Prompt(Kind.SHELL_OUTPUT)
    if text.startswith("[Request interrupted by user"):
        return Prompt(Kind.INTERRUPT)
    return Prompt(Kind.OTHER) if text.startswith(("<local-command-", "<task-notification>")) else None
