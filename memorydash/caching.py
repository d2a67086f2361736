"""Keeps what was worked out from files, for as long as those files are unchanged."""

import threading
from collections.abc import Callable, Hashable

from cachetools import LRUCache


class Cache[Key: Hashable, Value]:
    """Safe to share between threads. The least recently used values go first."""

    def __init__(self, size: int, weigh: Callable[[Value], int] | None = None) -> None:
        self._values: LRUCache[Key, Value] = LRUCache(size, weigh)
        self._lock = threading.Lock()

    def get(self, key: Key, is_fresh: Callable[[Value], bool], make: Callable[[Value | None], Value]) -> Value:
        """`is_fresh` compares stamps. `make` is given the outdated value, if any, so that it can reuse a part."""
        known = self.peek(key)
        if known is not None and is_fresh(known):
            return known
        self.put(key, value := make(known))
        return value

    def put(self, key: Key, value: Value) -> None:
        with self._lock:
            self._values.pop(key, None)
            if self._values.getsizeof(value) <= self._values.maxsize:
                self._values[key] = value

    def peek(self, key: Key) -> Value | None:
        """Fresh or not."""
        with self._lock:
            return self._values.get(key)


class Memo[Key: Hashable, Value]:
    """A cache whose values are each made from one version of their input, such as a file's stamp."""

    def __init__(self, size: int) -> None:
        self._cache: Cache[Key, tuple[object, Value]] = Cache(size)

    def get(self, key: Key, version: object, make: Callable[[], Value]) -> Value:
        return self._cache.get(key, lambda known: known[0] == version, lambda _old: (version, make()))[1]
