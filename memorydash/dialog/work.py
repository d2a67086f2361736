"""The record of work that is saved with an answer, as text and back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memorydash.hub.document import Exchange
from memorydash.hub.normalise import open_fences, storable

ASKED, USER_ANSWERED, APPROVED_PLAN, WORK = "[asked]", "[user answered]", "[approved plan]", "[work]"
CHANGED, COMMITTED, FAILED, TODO = "- Changed: ", "- Committed: ", "- Failed: ", "- Todo: "
NO_TODOS = "none"

MOST_PATHS, MOST_COMMITS, MOST_FAILURES, MOST_TODOS = 40, 5, 3, 10
LONGEST_PATH, LONGEST_COMMAND, LONGEST_LINE = 300, 120, 200

BLOCK = re.compile(rf"^{re.escape(WORK)}((?:\n(?:{CHANGED}|{COMMITTED}|{FAILED}|{TODO}).*)+)", re.MULTILINE)
LABEL = re.compile(f"^(?:{'|'.join(map(re.escape, (ASKED, USER_ANSWERED, APPROVED_PLAN, WORK)))})", re.MULTILINE)
QUOTED = re.compile(r"`([^`]+)`")
MORE = re.compile(r"(?:^| and )(\d{1,9}) more$")
FAILURE = re.compile(r"`([^`]*)`(?: → (.*))?")


class Failure(NamedTuple):
    command: str
    error: str = ""


@dataclass(frozen=True)
class Work:
    changed: tuple[str, ...] = ()
    more_changed: int = 0  # files that are counted but not named
    commits: tuple[str, ...] = ()  # each a short hash and a subject
    failures: tuple[Failure, ...] = ()
    todos: tuple[str, ...] | None = None  # None where the list was not touched
    new_todo: str = ""  # the one that this piece wrote, where we put the list together from single tasks

    def changed_by(self, change: Callable[[str], str]) -> Work:
        return Work(
            tuple(map(change, self.changed)),
            self.more_changed,
            tuple(map(change, self.commits)),
            tuple(Failure(*map(change, failure)) for failure in self.failures),
            self.todos and tuple(map(change, self.todos)),
            self.new_todo and change(self.new_todo),
        )


NO_WORK = Work()


def joined(works: Sequence[Work]) -> Work:
    """Of the pieces of one turn's work, in order. A failure that was repeated counts once, where it last was."""
    failures = [failure for work in works for failure in work.failures]
    return Work(
        changed=tuple(path for work in works for path in work.changed),
        commits=tuple(dict.fromkeys(commit for work in works for commit in work.commits)),
        failures=tuple(dict.fromkeys(failures[::-1]))[::-1],
        todos=next((work.todos for work in reversed(works) if work.todos is not None), None),
    )


def answered(question: str, answer: str) -> str:
    return f"{ASKED} {quote_labels(question.strip())}\n{USER_ANSWERED} {quote_labels(answer.strip())}"


def approved(plan: str) -> str:
    return f"{APPROVED_PLAN}\n{quote_labels(plan.strip())}"


def plan_refused(feedback: str) -> str:
    return answered("Approve the plan?", f"Not yet. {feedback}")


def quote_labels(text: str) -> str:
    """So that a model's own text cannot pass for the person's decision, or for work that was done."""
    text = storable(text)
    return LABEL.sub(r"\\\g<0>", text) if text.startswith("[") or "\n[" in text else text


def render_work(work: Work) -> str:
    """Empty for no work. Mask the values first: a secret that is cut short here may no longer look like one."""
    paths = [path for path in dict.fromkeys(_quotable(path, LONGEST_PATH) for path in work.changed) if path]
    more = work.more_changed + len(paths[MOST_PATHS:])
    named = ", ".join(f"`{path}`" for path in paths[:MOST_PATHS])
    lines = [CHANGED + " and ".join(filter(None, [named, f"{more} more" if more else ""]))] if paths or more else []
    lines += [COMMITTED + commit for commit in _lines(work.commits)[-MOST_COMMITS:]]
    for command, error in work.failures[-MOST_FAILURES:]:
        lines.append(FAILED + " → ".join([f"`{_quotable(command, LONGEST_COMMAND)}`", *_lines([error])]))
    if work.todos is not None:
        todos = [f'"{todo}"' if todo == NO_TODOS else todo for todo in _lines(work.todos)]
        if len(todos) > MOST_TODOS:
            todos[MOST_TODOS - 1 :] = [f"… and {len(todos) - MOST_TODOS + 1} more"]
        lines += [TODO + todo for todo in todos or [NO_TODOS]]
    return "\n".join([WORK, *lines]) if lines else ""


def split_work(answer: str) -> tuple[str, Work]:
    """The answer without its blocks of work, and all of those as one."""
    blocks = list(_blocks(answer))
    if not blocks:
        return answer, NO_WORK
    edges = [0, *(edge for block in blocks for edge in block.span()), len(answer)]
    prose = (answer[start:end].strip("\n") for start, end in zip(edges[::2], edges[1::2], strict=True))

    def values(label: str, among: Sequence[re.Match[str]] = blocks) -> list[str]:
        return [line.removeprefix(label) for block in among for line in block[1].split("\n") if line.startswith(label)]

    todos = next(filter(None, (values(TODO, [block]) for block in reversed(blocks))), None)
    return "\n\n".join(filter(None, prose)), Work(
        changed=tuple(dict.fromkeys(path for line in values(CHANGED) for path in QUOTED.findall(line))),
        more_changed=sum(int(more[1]) for line in values(CHANGED) if (more := MORE.search(line))),
        commits=tuple(values(COMMITTED)),
        failures=tuple(map(_failure, values(FAILED))),
        todos=None if todos is None else tuple(todo for todo in todos if todo != NO_TODOS),
    )


def open_todos(exchanges: Sequence[Exchange]) -> tuple[str, ...]:
    lists = (split_work(exchange.answer)[1].todos for exchange in reversed(exchanges))
    return next((todos for todos in lists if todos is not None), ())


def without_todos(answer: str, todos: Iterable[str]) -> str:
    """An emptied list says so, or else an earlier one would count as open."""
    unwanted = {render_work(Work(todos=(todo,))).removeprefix(f"{WORK}\n") for todo in todos}
    for block in reversed(list(_blocks(answer))):
        lines = [line for line in block[0].split("\n") if line not in unwanted]
        if f"\n{TODO}" in block[0] and not any(line.startswith(TODO) for line in lines):
            lines.append(TODO + NO_TODOS)
        answer = answer[: block.start()] + "\n".join(lines) + answer[block.end() :]
    return answer


def _blocks(answer: str) -> Iterator[re.Match[str]]:
    """A block inside a code fence is only being quoted."""
    if WORK in answer:
        fences = list(open_fences(answer.split("\n"))) if "```" in answer or "~~~" in answer else []
        for block in BLOCK.finditer(answer, answer.index(WORK)):
            if not (fences and fences[answer.count("\n", 0, block.start())]):
                yield block


def _failure(line: str) -> Failure:
    found = FAILURE.fullmatch(line)
    return Failure(found[1], found[2] or "") if found else Failure(line)


def _lines(texts: Sequence[str]) -> list[str]:
    return [line for text in texts if (line := _cut(" ".join(storable(text).split()), LONGEST_LINE))]


def _quotable(text: str, longest: int) -> str:
    return _cut(storable(text).replace("\n", " ").replace("`", "'").strip(), longest)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
