"""The briefing: where work stopped, the summaries, and a line for each recent session."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice

from memorydash.dialog.marks import read_progress
from memorydash.errors import Refusal
from memorydash.giving.blocks import passage_ids, passages_in
from memorydash.giving.frame import Part, Source, block, tokens_of
from memorydash.giving.handoff import LOOKED_BACK, handoff_lines, is_only_greeting, work_lines
from memorydash.giving.listener import Listener
from memorydash.giving.outgoing import read_for_model, safe_text, safe_title
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import Contents, read_contents
from memorydash.hub.glance import Glance, glance_at
from memorydash.hub.naming import is_our_key, key_of
from memorydash.hub.tokens import QUARTERS, start_of

LOOKED_AT = 120  # of the newest sessions; recall and search reach the rest
GREETINGS_PASSED = 5  # sessions that may be passed over for holding only a greeting
LISTED, LONGEST_LIST, LISTED_TITLE = 10, 380 * QUARTERS, 18 * QUARTERS
LIST_HEADING = "Briefing: recent sessions, newest first. mh_search finds more, and mh_load reads `ID` or `ID#3-5`."
ADVICE = (
    "Briefing: call mh_remember when the user states a preference, corrects you or reverses a decision. "
    "Give mh_save a summary only when asked."
)
ROOM_FOR_ADVICE = 20  # times its own size


@dataclass
class Briefing:
    """Rooms are in quarter tokens."""

    catalog: Catalog
    listener: Listener
    _glances: dict[SavedSession, Glance] = field(default_factory=dict)

    @cached_property
    def last_session(self) -> SavedSession | None:
        """The newest on this branch, preferring the loaded checkpoints. Failing that, the newest of all."""
        for candidates in self._candidates():
            for session in islice(candidates, GREETINGS_PASSED):
                with suppress(Refusal):
                    if not is_only_greeting(self._read(session).document):
                        return session
        return None

    def handoff(self, room: int, given_whole: set[str]) -> Part:
        if not (session := self.last_session):
            return Part()
        contents, branch = self._read(session), self._glance(session).branch
        count = len(contents.document.exchanges)
        if branch and self.listener.branch and branch != self.listener.branch:
            opening = (
                f"no recent work is saved for branch {self.listener.branch}. The latest work, on another branch, is"
            )
        else:
            opening = f"work{f' on branch {branch}' if branch else ''} stopped"
            opening += ", before this session, in" if self.listener.hidden else " in"
        heading = f"Briefing: {opening} {session.id} ({self._facts(session, with_title=session.id not in given_whole)})"
        ids: tuple[str, ...] = ()
        if session.id in given_whole:
            lines = ", given in full below."
        else:
            heading += f", at exchange {count}:" if count else ":"
            lines, ids = _handoff(contents, room - block(heading).cost, self.listener.settings.mask_secrets)
        if (text := block(heading + lines)).cost > room:
            return Part()
        return Part([text], [Source("briefing", session.id, tokens_of(text), passages=ids, role="handoff")])

    def advice(self, room: int) -> Part:
        text = block(ADVICE)
        is_due = self.listener.settings.register_tools and ROOM_FOR_ADVICE * text.cost <= room
        return Part([text] if is_due and (self._loaded or self.last_session) else [])

    def own_progress(self, room: int) -> Part:
        """After compaction: how to read again what the model no longer sees, and what is still to do."""
        with suppress(Refusal):
            if (own := self.listener.own) and self.listener.hidden and own.id not in self.catalog.skips:
                exchanges = self._read(own).document.exchanges
                lines = (f"\n {line.label}: {self._safe(line.text)}" for line in work_lines(exchanges) if line.text)
                heading = f"Briefing: this session is saved as {own.id}, where mh_load can read its earlier exchanges."
                if (text := block(heading + "".join(lines))).cost <= room:
                    return Part([text], [Source("briefing", own.id, tokens_of(text), role="own")])
        return Part()

    def summaries(self, room: int) -> Part:
        part = Part()
        for session in (s for s in self._loaded if self._glance(s).is_summary):
            with suppress(Refusal):
                contents = read_for_model(self.catalog.hub, session, mask_secrets=self.listener.settings.mask_secrets)
                heading = f"Briefing: the summary in {session.id} ({self._facts(session, with_title=False)}):"
                if len(contents.document.lead) < room:
                    text = block(f"{heading}\n\n{contents.document.lead}")
                    if text.cost <= room:
                        room -= text.cost
                        ids = passage_ids(contents, range(1))
                        part.blocks.append(text)
                        part.sources.append(
                            Source("briefing", session.id, tokens_of(text), passages=ids, role="summary")
                        )
        return part

    def recent_list(self, room: int, named: set[str]) -> Part:
        sessions = self._loaded or self._everywhere
        part, text = Part(), block(LIST_HEADING)
        for session in islice((session for session in sessions if session.id not in named), LISTED):
            line = block(f"\n- {self._facts(session, with_title=True)}: {session.id}")
            if text.cost + line.cost > min(room, LONGEST_LIST):
                break
            text = block(text.text + line.text)
            part.sources.append(Source("briefing", session.id, tokens_of(line), role="listed"))
        part.blocks += [text] if part.sources else []
        return part

    def _candidates(self) -> Iterator[Iterable[SavedSession]]:
        branch = self.listener.branch
        for on_branch in (True, False) if branch else (False,):
            yield (s for s in self._loaded if not on_branch or self._glance(s).branch == branch)
            is_confined = self._loaded and self.listener.settings.recall_scope == "loaded"
            if not is_confined and len(self.catalog.loaded) < len(self.catalog.checkpoints):
                yield (s for s in self._everywhere if not on_branch or self._glance(s).branch == branch)

    @cached_property
    def _everywhere(self) -> list[SavedSession]:
        return self._newest(self.catalog.loadable(self.catalog.checkpoints))

    @cached_property
    def _loaded(self) -> list[SavedSession]:
        return self._newest(self.catalog.loadable(self.catalog.loaded))

    def _newest(self, sessions: Iterator[SavedSession]) -> list[SavedSession]:
        return list(islice((session for session in sessions if session.id not in self.listener.in_view), LOOKED_AT))

    def _glance(self, session: SavedSession) -> Glance:
        if session not in self._glances:
            self._glances[session] = glance_at(self.catalog.hub, session)
        return self._glances[session]

    def _facts(self, session: SavedSession, *, with_title: bool) -> str:
        """Its branch and harness are named only where they are not the listener's."""
        glance, key = self._glance(session), key_of(session.file)
        title = safe_title(glance.opening, mask_secrets=self.listener.settings.mask_secrets) if with_title else ""
        harness = key.partition("-")[0] if is_our_key(key) else self.listener.harness
        facts = [
            session.date or "undated",
            title and f'"{start_of(title, LISTED_TITLE)}"',
            f"branch {glance.branch}" if glance.branch not in ("", self.listener.branch) else "",
            f"in {harness}" if harness != self.listener.harness else "",
        ]
        return ", ".join(filter(None, facts))

    def _read(self, session: SavedSession) -> Contents:
        """A file of ours was masked as a whole when it was saved, so masking the parts that are used will do."""
        contents = read_contents(self.catalog.hub, session)
        if read_progress(contents.document.source):
            return contents
        return read_for_model(self.catalog.hub, session, mask_secrets=self.listener.settings.mask_secrets)

    def _safe(self, text: str) -> str:
        return safe_text(text, mask_secrets=self.listener.settings.mask_secrets)


@lru_cache(maxsize=4)
def _handoff(contents: Contents, room: int, mask_secrets: bool) -> tuple[str, tuple[str, ...]]:
    """Its lines, and the passages that they hold whole."""
    document = contents.document
    lines = handoff_lines(document, room, partial(safe_text, mask_secrets=mask_secrets))
    return lines, passages_in(lines, document, range(len(document.exchanges) + 1)[-LOOKED_BACK:])
