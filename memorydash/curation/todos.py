"""Keeps a removed exchange's tasks out of later lists of todos.

Where a harness changes one task at a time, we repeat all the open ones after each change. A list that the model
wrote whole is its own words in that turn, and stays.
"""

from collections.abc import Collection, Sequence

from memorydash.dialog.pairing import LoggedExchange
from memorydash.dialog.work import without_todos
from memorydash.hub.ledger import Entry


class RemovedTodos:
    def __init__(self, logged: Sequence[LoggedExchange], removed: Collection[str]) -> None:
        self._before: dict[str | None, set[str]] = {}  # by exchange, the todos that only removed ones had made by then
        gone, kept = set[str](), set[str]()
        for one in logged if removed else ():
            made = {answer.work.new_todo for answer in one.answers if answer.work and answer.work.new_todo}
            (gone if one.id in removed else kept).update(made)
            if one.id not in removed and gone - kept:
                self._before[one.id] = gone - kept

    def affect(self, entry: Entry) -> bool:
        return entry.id in self._before

    def taken_from(self, entry: Entry) -> Entry:
        if not self.affect(entry):
            return entry
        answer = without_todos(entry.exchange.answer, self._before[entry.id])
        return Entry(entry.id, entry.exchange._replace(answer=answer))
