"""What a tool call and its result add to a session: a decision of the person's, or a piece of work."""

import os
import re
from dataclasses import dataclass, field
from typing import Self

from memorydash.dialog.commands import work_of_command
from memorydash.dialog.work import NO_WORK, Work, answered, approved, plan_refused
from memorydash.harnesses.reader import Record, text_of

SHELLS, EDITORS = ("Bash", "PowerShell"), ("Edit", "MultiEdit", "Write", "NotebookEdit")
KEPT_ARGUMENTS = ("command", "file_path", "notebook_path", "plan", "todos", "taskId", "subject", "status")
EXIT_CODE = re.compile(r"Exit code -?\d+\n?")


@dataclass
class Tools:
    calls: dict[str, tuple[str, Record]] = field(default_factory=dict)  # those that have no result yet, by id
    tasks: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's subject and status, by id

    def __copy__(self) -> Self:
        return type(self)(self.calls.copy(), self.tasks.copy())

    def note_call(self, block: Record) -> None:
        arguments = block["input"]
        self.calls[block["id"]] = block["name"], {name: arguments[name] for name in KEPT_ARGUMENTS if name in arguments}

    def read_result(self, result: Record, record: Record, cwd: str, home: str) -> str | Work:
        tool, arguments = self.calls.pop(result["tool_use_id"])
        details = record.get("toolUseResult") or {}
        if feedback := record.get("userFeedback"):
            return plan_refused(feedback) if tool == "ExitPlanMode" else answered(f"Allow {tool}?", f"No. {feedback}")
        if tool in SHELLS:
            return _work_of_shell(arguments["command"], result)
        if result.get("is_error"):
            return ""
        if tool in EDITORS:
            path = os.path.normpath(os.path.join(cwd, arguments.get("file_path") or arguments["notebook_path"]))
            is_its_own = path.startswith((f"{home}/plans/", f"{home}/projects/"))
            return "" if is_its_own else Work(changed=(path,))
        if tool == "AskUserQuestion":
            return "\n\n".join(answered(question, answer) for question, answer in details["answers"].items() if answer)
        if tool == "ExitPlanMode":
            return approved(details.get("plan") or arguments["plan"])
        return self._todos(tool, arguments, details)

    def _todos(self, tool: str, arguments: Record, details: Record) -> Work:
        if tool == "TodoWrite":
            return Work(todos=tuple(str(one["content"]) for one in arguments["todos"] if one["status"] != "completed"))
        if tool == "TaskCreate":
            self.tasks[str(details["task"]["id"])] = str(arguments["subject"]), "pending"
        elif tool == "TaskUpdate":
            subject, status = self.tasks[name := str(arguments["taskId"])]
            self.tasks[name] = str(arguments.get("subject", subject)), arguments.get("status", status)
        else:
            return NO_WORK
        still_open = (task for task, status in self.tasks.values() if status not in ("completed", "deleted"))
        return Work(todos=tuple(dict.fromkeys(still_open)), new_todo=str(arguments.get("subject", "")))


def _work_of_shell(command: str, result: Record) -> Work:
    text = result["content"] if isinstance(result["content"], str) else text_of(result["content"])
    if not result.get("is_error"):
        return work_of_command(command, text, "", failed=False)
    # Without an exit code it never ran, or the person stopped it.
    code = EXIT_CODE.match(text)
    return work_of_command(command, text[code.end() :], "", failed=True) if code else NO_WORK
