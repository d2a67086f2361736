"""Turns the records of a Codex transcript into messages."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import override

from memorydash.harnesses.codex.tool_calls import answers_to, questions_in, todos_in, work_of_item
from memorydash.harnesses.reader import WRONG_SHAPE, Reader, Record, text_of, time_of

ATTACHMENTS = {"image": "[image]", "local_image": "[image]", "audio": "[audio]", "local_audio": "[audio]"}


@dataclass
class RecordReader(Reader):
    """The dialog is in the completed items. The response items mix it with instructions, memory and summaries."""

    NOT_DIALOG = re.compile(rb'(?!.{0,600}?"type":"(?:User|Agent)Message")')
    RECORD_START = b'{"timestamp":'

    model: object = None
    questions: dict[str, dict[str, str]] = field(default_factory=dict)  # unanswered, by the call's id and their own

    @override
    def take(self, record: Record) -> None:
        payload = record["payload"]
        match record["type"]:
            case "event_msg":
                self._take_event(payload, time_of(record))
            case "response_item":
                with suppress(*WRONG_SHAPE):  # which costs a line of the record, not the save
                    self._take_call(payload, time_of(record))
            case "turn_context":
                self.log.cwd, self.model = str(payload.get("cwd") or self.log.cwd), payload.get("model")
            case "compacted":
                self.log.compacted = len(self.log.messages)

    def _take_event(self, event: Record, time: float) -> None:
        log = self.log
        match event["type"]:
            case "item_completed":
                self._take_item(event["item"], time)
            case "task_complete" | "turn_aborted":
                log.is_mid_turn = False
                if event.get("reason") == "interrupted":
                    self.add_interrupt(time)
            case "task_started":
                log.is_mid_turn = True
                log.window = max(int(event.get("model_context_window") or log.window), 0)
            case "token_count" if info := event.get("info"):
                log.last_input = int(info["last_token_usage"]["input_tokens"])  # which includes the cached ones
                log.window = max(int(info.get("model_context_window") or log.window), 0)

    def _take_item(self, item: Record, time: float) -> None:
        match item["type"]:
            case "UserMessage":
                attachments = tuple(ATTACHMENTS[one["type"]] for one in item["content"] if one["type"] in ATTACHMENTS)
                self.add(time, from_user=True, text=text_of(item["content"]), attachments=attachments)
            case "AgentMessage":
                self.add(time, from_user=False, text=text_of(item["content"]), model=self.model)
            case "Plan":  # part of the answer; the person approves it with the next prompt
                self.add(time, from_user=False, text=item["text"], model=self.model)
            case _:
                with suppress(*WRONG_SHAPE):
                    self.add_to_answer(time, work_of_item(item, self.log.cwd))

    def _take_call(self, item: Record, time: float) -> None:
        """Questions and todos leave no completed item."""
        if item["type"] == "function_call_output":
            self.add_to_answer(time, answers_to(self.questions.pop(item["call_id"]), item["output"]))
        elif item["type"] == "function_call" and item["name"] == "request_user_input":
            self.questions[item["call_id"]] = questions_in(item["arguments"])
        elif item["type"] in ("function_call", "custom_tool_call"):
            self.add_to_answer(time, todos_in(item))
