"""What Codex's tools add to a session: a decision of the person's, or a piece of work."""

import json
import os
import re
import shlex

from memorydash.dialog.commands import work_of_command
from memorydash.dialog.work import NO_WORK, Work, answered
from memorydash.harnesses.reader import Record

STOPPED = (None, -1)  # the exit code of a command that never ran, or that Codex ended
# Current models call their tools from JavaScript, of which only the source is recorded.
PLAN_CALL = re.compile(r"(?:^|[\s(;])tools\.update_plan\(", re.MULTILINE)
FIELD = re.compile(r"""\b(step|status)["']?\s*:\s*(?:"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)')""")


def work_of_item(item: Record, cwd: str) -> Work:
    if item["type"] == "FileChange" and item["status"] == "completed":
        paths = (path for old, change in item["changes"].items() for path in (old, change.get("move_path")) if path)
        return Work(changed=tuple(os.path.normpath(os.path.join(cwd, path)) for path in paths))
    if item["type"] == "CommandExecution" and item["source"] != "user_shell" and item["exit_code"] not in STOPPED:
        words = item["command"]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
        return work_of_command(command, item.get("aggregated_output") or "", "", failed=item["exit_code"] != 0)
    return NO_WORK


def questions_in(arguments: str) -> dict[str, str]:
    return {one["id"]: one["question"] for one in json.loads(arguments)["questions"]}


def answers_to(questions: dict[str, str], output: str) -> str:
    replies = ((questions[name], "; ".join(one["answers"])) for name, one in json.loads(output)["answers"].items())
    return "\n\n".join(answered(question, reply) for question, reply in replies if reply)


def todos_in(call: Record) -> Work:
    if call["name"] == "update_plan":
        steps = [(str(one["step"]), one["status"]) for one in json.loads(call["arguments"])["plan"]]
    elif call["name"] == "exec" and (scripts := PLAN_CALL.split(call["input"])[1:]):
        fields = [
            (name, re.sub(r"""\\(["'\\])""", r"\1", one or other)) for name, one, other in FIELD.findall(scripts[-1])
        ]
        texts, states = ([value for name, value in fields if name == wanted] for wanted in ("step", "status"))
        if not (steps := list(zip(texts, states, strict=True))):  # computed, so not in the source
            return NO_WORK
    else:
        return NO_WORK
    return Work(todos=tuple(step for step, status in steps if status != "completed"))
