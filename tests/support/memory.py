"""A hub of dated sessions, asked directly rather than over HTTP."""

import time
from datetime import date, timedelta
from itertools import count

from memorydash.dialog.work import Work, render_work
from memorydash.giving.recalled import Request, recall_part
from memorydash.hub.catalog import read_catalog
from memorydash.hub.document import Document, Exchange, render
from memorydash.notes.files import NoteFile
from memorydash.search.queries import search


def changed(answer, *paths):
    return f"{answer}\n\n{render_work(Work(paths))}"


class Memory:
    def __init__(self, folder):
        self.folder, self.hub, self.notes = folder, folder / ".memoryhub", []
        self._days = count()

    @property
    def catalog(self):
        return read_catalog(self.hub)

    def put(self, name, *turns, checkpoint="main", **facts):
        """Each session is a day later than the last, from 1 March 2026."""
        day = date(2026, 3, 1) + timedelta(next(self._days))
        path = self.hub / f"checkpoints/2026-01-01_000000_{checkpoint}/{day}_0900_{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            render(Document(tuple(Exchange(*turn) for turn in turns), source="x", session_id=name, **facts))
        )
        return path

    def note(self, name, text):
        path = self.folder / "memory" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        self.notes.append(NoteFile("project", str(path), f"project memory/{name}", self.folder))
        return path

    def session(self, name):
        return self.catalog.with_key(name)

    def recall(self, prompt, room=2000, **options):
        return recall_part(Request(catalog=self.catalog, prompt=prompt, room=room, notes=self.notes, **options))

    def text(self, prompt, room=2000, **options):
        return "\n\n".join(block.text for block in self.recall(prompt, room, **options).blocks)

    def search(self, query, limit=10, **options):
        return search(self.catalog, query, limit, notes=self.notes, **options)

    def names(self, query, limit=10, **options):
        return [result.id.rpartition("_")[2].removesuffix(".md") for result in self.search(query, limit, **options)]

    def settle(self):
        """Indexes everything under stamps that are old enough to be trusted."""
        time.sleep(0.02)
        self.search("anything")
