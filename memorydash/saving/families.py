"""Forks share the start of their logs. That part is saved once, by whichever of them is saved first."""

from collections.abc import Iterator
from functools import cached_property

from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home


class Families:
    """The forks in one harness home."""

    def __init__(self, home: Home) -> None:
        self.home = home

    def ancestors(self, log: Log) -> list[str]:
        return list(self._line(log.header.parent)) if log.header.parent else []

    def relatives(self, log: Log) -> list[str]:
        """Its ancestors, and every other fork of the first of them."""
        ancestors = list(self._line(log.header.parent or self._parents.get(log.header.id, "")))
        founder = ancestors[-1] if ancestors else log.header.id
        forks = self._by_founder.get(founder, [])
        return [name for name in dict.fromkeys([*ancestors, *forks]) if name != log.header.id]

    def shared_messages(self, log: Log, relative: str) -> int:
        """How many first messages the relative has too. If its log is unreadable, all that this one inherited."""
        if not (other := self._log_of(relative)):
            return log.inherited
        theirs, shared, alike = {message.fingerprint for message in other.messages}, 0, 0
        most = max(log.inherited, other.inherited) or len(theirs)  # not every fork says how much it copied
        for at, message in enumerate(log.messages):
            if message.fingerprint in theirs and alike < most:
                shared, alike = at + 1, alike + 1
            elif at not in log.rewound:  # which a fork does not copy
                break
        return shared

    def rewound_for_all(self, log: Log) -> dict[int, int]:
        """The log's `rewound`, without what a relative still builds on: that may be saved nowhere else."""
        if not log.rewound:
            return {}
        others = filter(None, map(self._log_of, self.relatives(log)))
        standing = {
            one.fingerprint for other in others for at, one in enumerate(other.messages) if at not in other.rewound
        }
        return {at: when for at, when in log.rewound.items() if log.messages[at].fingerprint not in standing}

    def _log_of(self, name: str) -> Log | None:
        try:
            return self.home.harness.read_log(path) if (path := self.home.find_log(name)) else None
        except Refusal, OSError:
            return None

    @cached_property
    def _parents(self) -> dict[str, str]:
        return self.home.harness.list_forks(self.home.path)

    @cached_property
    def _by_founder(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for fork in self._parents:
            families.setdefault(list(self._line(fork))[-1], []).append(fork)
        return families

    def _line(self, name: str) -> Iterator[str]:
        met = set()
        while name and name not in met:
            yield name
            met.add(name)
            name = self._parents.get(name, "")
