"""What a tool call and its result add to a session: a decision of the person's, or a piece of work."""

import json
import os
import re
from typing import NamedTuple

from memorydash.dialog.commands import work_of_command
from memorydash.dialog.work import Work, answered, approved, plan_refused
from memorydash.harnesses.reader import Record, text_of

SHELLS, EDITORS = ("bash", "pwsh"), ("edit", "write", "str_replace_editor")
KEPT_ARGUMENTS = ("command", "file_path", "path", "questions", "plan")
FAILURE = re.compile(r"(?:^|\n)\[(?:exit code: -?\d+|killed by signal: [^\]\n]+)\]\s*\Z")
PLAN_FEEDBACK = "keep planning; their feedback: "


class Call(NamedTuple):
    tool: str
    arguments: Record


def read_call(data: Record) -> Call | None:
    """None for a tool that leaves nothing to record."""
    if data["name"] not in (*SHELLS, *EDITORS, "ask_user_question", "exit_plan_mode"):
        return None
    arguments = json.loads(data["arguments"])
    return Call(data["name"], {name: arguments[name] for name in KEPT_ARGUMENTS if name in arguments})


def read_result(call: Call, result: Record, cwd: str) -> str | Work:
    text = text_of(result["content"])
    arguments, is_error = call.arguments, bool(result.get("isError"))
    if call.tool in SHELLS:
        ending = FAILURE.search(text, max(len(text) - 100, 0))
        failed = is_error or bool(ending and "code: 0]" not in ending[0])
        output, _heading, errors = ("\n" + text[: ending.start() if ending else None]).partition("\n[stderr]\n")
        return work_of_command(arguments["command"], output, errors, failed=failed)
    if call.tool in EDITORS:
        path = os.path.normpath(os.path.join(cwd, arguments.get("file_path") or arguments["path"]))
        return "" if is_error or arguments.get("command") == "view" else Work(changed=(path,))
    if call.tool == "ask_user_question":
        return "" if is_error else read_answers(arguments["questions"], json.loads(text)["answers"])
    if text.startswith("Plan approved") and not is_error:
        return approved(arguments["plan"])
    return plan_refused(text.partition(PLAN_FEEDBACK)[2]) if PLAN_FEEDBACK in text else ""


def read_answers(questions: list[Record], answers: list[Record]) -> str:
    chosen = {one["id"]: [*one.get("selected", ()), one.get("custom")] for one in answers}
    replies = (
        (question["question"], "; ".join(filter(None, chosen.get(question["id"], ())))) for question in questions
    )
    return "\n\n".join(answered(question, reply) for question, reply in replies if reply)


def read_todos(data: Record) -> Work:
    return Work(todos=tuple(str(todo["content"]) for todo in data["todos"] if todo["status"] != "completed"))
