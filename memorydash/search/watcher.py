"""Hears of files that are edited in place, which their folder's stamp does not show."""

import logging
import os
import weakref
from typing import override

from watchdog.events import DirCreatedEvent, DirMovedEvent, FileModifiedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

# Without the last two, a new checkpoint's folder would not be watched.
EVENTS: list[type[FileSystemEvent]] = [FileModifiedEvent, DirCreatedEvent, DirMovedEvent]

logger = logging.getLogger(__name__)


class _Collector(FileSystemEventHandler):
    def __init__(self) -> None:
        self.folders: set[str] = set()

    @override
    def on_modified(self, event: FileSystemEvent) -> None:
        self.folders.add(os.path.dirname(os.fsdecode(event.src_path)))


class Watcher:
    """Watches for as long as it is referred to."""

    def __init__(self, top: str, inode: int) -> None:
        self.inode, self._collector, self._observer = inode, _Collector(), Observer()
        try:
            self._observer.schedule(self._collector, top, recursive=True, event_filter=EVENTS)
            self._observer.start()
        except OSError as error:
            logger.warning("Cannot watch %s, so each search will check every file: %s", top, error)
        weakref.finalize(self, self._observer.stop)

    def edited_folders(self) -> set[str] | None:
        """Since the last call. None if any of them may have been."""
        if not self._observer.is_alive() or not all(one.is_alive() for one in self._observer.emitters):
            return None
        folders = self._collector.folders
        return {folders.pop() for _ in range(len(folders))}
