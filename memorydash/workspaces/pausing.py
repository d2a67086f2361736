"""Pauses and resumes a workspace, and tells which messages were said meanwhile."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.discovery import find_project
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.pauses import Pause, database_copies, keep_in_database, keep_in_project, pauses_of
from memorydash.workspaces.records import if_database_allows
from memorydash.workspaces.session import Session, find_session
from memorydash.workspaces.workspace import Workspace


def pause(workspace: Workspace) -> None:
    if workspace.paused:
        return
    homes, logs = _homes(workspace), {}
    for home in homes:
        for session_id, path in home.list_logs():
            with suppress(FileNotFoundError):
                logs[session_id] = str(path), path.stat().st_size
    begun = Pause(id=uuid.uuid4().hex, began=time.time(), homes=[home.path for home in homes], logs=logs)
    _keep(workspace.record.path, begun)


def resume(workspace: Workspace) -> None:
    """Also resumes a workspace around this one, since that would keep it paused."""
    for folder, lasting in workspace.pauses:
        if lasting.ended is None:
            _keep(folder, _ended(lasting, [home for home in _homes(workspace) if home.path in lasting.homes]))


def is_paused(folder: str) -> bool:
    try:
        return any(pause.ended is None for _paused, pause in _pauses_around(folder))
    except Refusal:
        return True  # a damaged record of pauses stops memory there too


def said_while_paused(session: Session, log: Log) -> set[int]:
    """The positions of the messages that were said while the session's workspace was paused, or the one that it
    was working in."""
    own = session.workspace.pauses
    positions: set[int] = set()
    for folder in log.folders:
        pauses = {pause.id: pause for _paused, pause in (*_pauses_around(folder), *own)}
        for pause in pauses.values():
            positions.update(at for at in _covered(pause, session.home, log) if log.messages[at].cwd == folder)
    # A folder that has since gone, such as a worktree, no longer leads to the pause that covered it.
    if elsewhere := [p.said for pauses in database_copies().values() for p in pauses if p.said]:
        fingerprints = enumerate(message.fingerprint for message in log.messages)
        positions.update(at for at, fingerprint in fingerprints if any(fingerprint in said for said in elsewhere))
    return positions


def carry_pauses(session: Session, target: Workspace) -> None:
    """For a session that is moved there, out of reach of the pauses that covered it so far."""
    log, now = session.read_log(), time.time()
    if said := frozenset(log.messages[at].fingerprint for at in said_while_paused(session, log)):
        _keep(target.record.path, Pause(id=uuid.uuid4().hex, began=now, ended=now, said=said))


def note_paused_turn(session: Session, log: Log) -> None:
    """A pause knows no place in the logs of a home that it has not met, so the turn itself is noted."""
    for folder, lasting in session.workspace.pauses:
        if lasting.ended is None and session.home.path not in lasting.homes:
            start = max((at for at, message in enumerate(log.messages) if message.from_user), default=0)
            if (said := {message.fingerprint for message in log.messages[start:]}) - lasting.said:
                _keep(folder, lasting.updated(said=lasting.said | said))


def _homes(workspace: Workspace) -> list[Home]:
    return list(dict.fromkeys([workspace.home, *known_homes()]))


def _keep(folder: str, pause: Pause) -> None:
    if os.path.isdir(folder):
        keep_in_project(folder, pause)
    with if_database_allows():
        keep_in_database(folder, pause)


def _covered(pause: Pause, home: Home, log: Log) -> Iterator[int]:
    by_clock = home.path not in pause.homes
    start = len(log.messages) if by_clock or pause.ended is not None else _messages_before(pause, home, log)
    ended = float("inf") if pause.ended is None else pause.ended
    for at, message in enumerate(log.messages):
        # The log keeps whole milliseconds.
        is_within = by_clock and pause.began < message.time + 0.001 and message.time < ended - 0.001
        if at >= start or is_within or (pause.said and message.fingerprint in pause.said):
            yield at


def _ended(pause: Pause, homes: list[Home]) -> Pause:
    """The sizes of the logs give way to the messages that were added to them inside the paused folder."""

    @cache
    def is_inside(folder: str) -> bool:
        return not os.path.isdir(folder) or any(other.id == pause.id for _paused, other in _pauses_around(folder))

    said, covered = set(pause.said), {home.path for home in homes}
    logs = [(home, *found) for home in homes for found in home.list_logs()]
    for home, session_id, path in logs:
        try:
            if pause.logs.get(session_id) != (str(path), path.stat().st_size):
                log = home.harness.read_log(path)
                new = log.messages[max(_messages_before(pause, home, log), log.inherited) :]
                # A person may have moved the session here from where it began.
                is_own = new and (is_inside(log.folders[0]) or is_inside(find_session(session_id, log.cwd, home).cwd))
                said.update(one.fingerprint for one in new if is_own or is_inside(one.cwd))
        except Refusal, OSError:
            covered.discard(home.path)  # so the clock counts there as well
    return Pause(id=pause.id, began=pause.began, ended=time.time(), homes=sorted(covered), said=frozenset(said))


def _messages_before(pause: Pause, home: Home, log: Log) -> int:
    """A fork that was made during the pause may begin with what its relatives had said before it."""
    if log.header.id in pause.logs:
        return len(_said_before(pause, home, log.header.id))
    parents = home.harness.list_forks(home.path)
    parent = parents.get(log.header.id, log.header.id)  # which of two copies came first is not always known
    relatives = [parent, *(fork for fork, its_parent in parents.items() if its_parent == parent)]
    earlier = {fingerprint for name in relatives for fingerprint in _said_before(pause, home, name)}
    return len(list(takewhile(lambda message: message.fingerprint in earlier, log.messages)))


def _said_before(pause: Pause, home: Home, session_id: str) -> tuple[str, ...]:
    path, size = pause.logs.get(session_id, ("", 0))
    if size and not os.path.exists(path) and (moved := home.find_log(session_id)):  # such as to an archive
        path = str(moved.with_name(os.path.basename(path)))
    return _fingerprints(home, path, size) if size else ()


@lru_cache(maxsize=64)
def _fingerprints(home: Home, path: str, size: int) -> tuple[str, ...]:
    try:
        return tuple(message.fingerprint for message in home.harness.read_log(Path(path), size).messages)
    except Refusal, OSError:
        return ()  # in doubt, all of it counts as paused


def _pauses_around(folder: str) -> list[tuple[str, Pause]]:
    return pauses_of(find_project(folder).around)
