"""At most one map per hub, and no more maps than the configured size."""

import threading
from collections.abc import Callable
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.maps.child import Map, MapOptions


class Pool:
    def __init__(self) -> None:
        self._maps: dict[Path, Map] = {}
        # Stopped on purpose. Were their open tabs to start them again, they would evict each other for ever.
        self._evicted: set[Path] = set()
        self._lock = threading.RLock()

    def open(self, hub: Path, options: MapOptions, *, size: int, timeout: float, as_use: bool) -> Map:
        with self._lock:
            if not (child := self.find(hub, options)):
                self._stop(hub)
                self._shrink(size - 1)
                child = self._maps[hub] = Map(hub, options, timeout)
            self._evicted.discard(hub)
        try:
            child.wait_until_ready(timeout)
        except Refusal:
            with self._lock:
                if self._maps.get(hub) is child:
                    self._stop(hub)
            raise
        if as_use:
            child.attention.note_use()
        return child

    def find(self, hub: Path, options: MapOptions) -> Map | None:
        """The hub's map, if it runs with these options."""
        child = self._maps.get(hub)
        return child if child and child.alive and child.options == options else None

    def was_evicted(self, hub: Path, options: MapOptions) -> bool:
        """Or replaced for another workspace that has the same hub and other options."""
        child = self._maps.get(hub)
        return hub in self._evicted or bool(child and child.alive and child.options.asked_by != options.asked_by)

    def evict(self, hub: Path) -> None:
        with self._lock:
            if hub in self._maps:
                self._evicted.add(hub)
                self._stop(hub)

    def running(self) -> list[Map]:
        with self._lock:
            return [child for child in self._maps.values() if child.alive]

    def tidy(self, *, size: int, idle: float) -> None:
        with self._lock:
            self.stop(lambda child: not child.alive or (child.ready and child.attention.idle_seconds > idle))
            self._shrink(size)

    def stop(self, unwanted: Callable[[Map], bool] = lambda _child: True) -> None:
        with self._lock:
            for child in list(filter(unwanted, self._maps.values())):
                self._stop(child.hub)

    def _shrink(self, size: int) -> None:
        self.stop(lambda child: not child.alive)
        while len(self._maps) > size:
            self.evict(min(self._maps.values(), key=lambda child: (not child.ready, child.attention.rank)).hub)

    def _stop(self, hub: Path) -> None:
        if child := self._maps.pop(hub, None):
            child.stop()


pool = Pool()
