"""Turns the records of a Claude Code transcript into messages."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, override

from memorydash.harnesses.claude.prompts import Kind, Prompt, read_prompt
from memorydash.harnesses.claude.tool_calls import Tools
from memorydash.harnesses.lines import Unreadable
from memorydash.harnesses.reader import WRONG_SHAPE, Reader, Record, text_of, time_of

NO_TURN = -1
CLEAR = Prompt(Kind.COMMAND, "/clear")
INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Opener(NamedTuple):
    """A prompt that starts a turn."""

    prompt: Prompt
    time: float
    follows: int  # the turn before it


@dataclass
class RecordReader(Reader):
    """Each record names its parent. A prompt after a turn that already had a next one is a rewind.
    A turn is known by the position of its prompt among the messages."""

    NOT_DIALOG = re.compile(rb'\{"type":"|.{0,400}?"(?:attachment":\{"type":"(?!queued_command)|tool_use_id")')
    RECORD_START = b'{"parentUuid":'

    home: str = ""
    turn: int = NO_TURN
    turn_of: dict[str, int] = field(default_factory=dict)  # by each record's id
    follows: dict[int, int] = field(default_factory=dict)  # by turn, the one before it
    command: Opener | None = None  # counts only if the model answers it
    tools: Tools = field(default_factory=Tools)
    began_with_prompt: bool = False  # so that a rewind to the very start leaves a prompt with no parent
    is_named: bool = False  # by the person
    former_title: str = ""  # of the session before /clear, which Claude Code goes on writing

    @override
    def take(self, record: Record) -> None:
        match record["type"]:
            case "custom-title" if record["customTitle"] != self.former_title:
                self.log.title, self.is_named = str(record["customTitle"]), True
            case "ai-title" if not self.is_named:
                self.log.title = str(record["aiTitle"])
            case "user" | "assistant" | "attachment" | "system":
                self._take_linked(record)
            case kind if "uuid" in record:
                if "message" in record:
                    raise Unreadable(f"it has a message of the unknown type {str(kind)[:40]!r}, so upgrade memorydash")
                self._take_linked(record)

    def _take_linked(self, record: Record) -> None:
        if record["uuid"] in self.turn_of or record.get("isSidechain"):
            return
        log, latest, follows = self.log, self.turn, self._turn_before(record)
        log.cwd = str(record.get("cwd") or log.cwd)
        if not log.header.cwd:  # the header was read before there was any such record
            log.header = replace(log.header, cwd=log.cwd)
        if "gitBranch" in record:
            log.branch = "" if record["gitBranch"] == "HEAD" else str(record["gitBranch"] or "")

        match record["type"]:
            case "user":
                self._take_user(record, follows)
            case "assistant":
                self._take_assistant(record)
            case "attachment" if record["attachment"]["type"] == "queued_command":
                self._take_steering(record, record["attachment"])
            case "system" if record.get("subtype") == "compact_boundary":
                log.compacted = len(log.messages)
                log.last_input = int(record.get("compactMetadata", {}).get("postTokens") or 0)
            case "system" if record.get("subtype") == "local_command":
                self.command = None
        self.turn_of[record["uuid"]] = follows if self.turn == latest else self.turn
        if "forkedFrom" in record:
            log.inherited = len(log.messages)

    def _turn_before(self, record: Record) -> int:
        """In doubt the latest, since a rewind takes turns out of the save."""
        if parent := record.get("parentUuid") or _compacted_after(record):
            return self.turn_of.get(parent, self.turn)
        if not self.turn_of:
            self.began_with_prompt = record["type"] == "user"
        starts_afresh = self.began_with_prompt and record["type"] == "user" and not record.get("isCompactSummary")
        return NO_TURN if starts_afresh else self.turn

    def _take_user(self, record: Record, follows: int) -> None:
        content, time = record["message"]["content"], time_of(record)
        if results := [block for block in _blocks(content) if block["type"] == "tool_result"]:
            for result in results:
                with suppress(*WRONG_SHAPE):  # which costs a line of the record, not the save
                    self.add_to_answer(time, self.tools.read_result(result, record, self.log.cwd, self.home))
        elif not (record.get("isMeta") or record.get("isCompactSummary")):
            prompt = read_prompt(_blocks(content), record)
            if prompt.kind is Kind.INTERRUPT and not self.command:
                self.add_interrupt(time)
            elif prompt == CLEAR and not self.log.messages:
                self.former_title, self.log.title, self.is_named = self.log.title, "", False
            if prompt.kind is not Kind.SHELL_OUTPUT:
                self.command = Opener(prompt, time, follows) if prompt.kind is Kind.COMMAND else None
            if prompt.kind is Kind.WORDS:
                self._open_turn(Opener(prompt, time, follows))
                self.log.is_mid_turn = True
            elif prompt.kind is Kind.INTERRUPT:
                self.log.is_mid_turn = False

    def _take_steering(self, record: Record, attachment: Record) -> None:
        if attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta"):
            prompt = read_prompt(_blocks(attachment["prompt"]), attachment)
            if prompt.kind is Kind.WORDS:
                self.add(time_of(record), from_user=True, text=prompt.text, attachments=prompt.attachments)

    def _take_assistant(self, record: Record) -> None:
        message = record["message"]
        self.log.is_mid_turn = message.get("stop_reason") in (None, "tool_use")
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if self.command:
            self._open_turn(self.command)
            self.command = None
        if usage := message.get("usage"):
            self.log.last_input = sum(int(usage.get(part) or 0) for part in INPUT_TOKENS)
        blocks = _blocks(message["content"])
        self.add(time_of(record), from_user=False, text=text_of(blocks), model=message.get("model"))
        for block in blocks:
            if block["type"] == "tool_use":
                with suppress(*WRONG_SHAPE):
                    self.tools.note_call(block)

    def _open_turn(self, opener: Opener) -> None:
        branches, self.turn = opener.follows != self.turn, len(self.log.messages)
        self.follows[self.turn] = opener.follows
        self.add(opener.time, from_user=True, text=opener.prompt.text, attachments=opener.prompt.attachments)
        if branches:
            self.keep_only(self._positions_kept(), rewound_at=self.turn)

    def _positions_kept(self) -> set[int]:
        """The latest turn takes back only the turns that it replaces.
        Any others off its line are from a second terminal that has the same session open."""
        starts, replaced = list(self.follows), set()
        for turn in starts[:-1]:
            if self.follows[turn] == self.follows[self.turn] or self.follows[turn] in replaced:
                replaced.add(turn)
        kept, turn = {turn for turn in starts if turn not in replaced and turn not in self.log.rewound}, self.turn
        while (turn := self.follows[turn]) != NO_TURN:
            kept.add(turn)
        ends = dict(zip(starts, [*starts[1:], len(self.log.messages)], strict=True))
        return set(range(starts[0])).union(*(range(turn, ends[turn]) for turn in kept))


def _compacted_after(record: Record) -> str | None:
    """The record at which /compact was typed. A summary of only a part may name an earlier one without any rewind."""
    about = record.get("compactMetadata") or {}
    is_whole = about.get("trigger") == "manual" and not about.get("messagesSummarized")
    return record.get("logicalParentUuid") if is_whole else None


def _blocks(content: Any) -> list[Record]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
