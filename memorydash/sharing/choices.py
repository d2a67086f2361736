"""True conflicts, and what a person has chosen for them."""

import hashlib
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from enum import StrEnum, auto

from django.utils.translation import gettext as _

from memorydash.errors import Refusal


class Keep(StrEnum):
    MINE = auto()
    THEIRS = auto()
    BOTH = auto()

    def of[T](self, mine: T, theirs: T) -> list[T]:
        return {Keep.MINE: [mine], Keep.THEIRS: [theirs], Keep.BOTH: [mine, theirs]}[self]


@dataclass(frozen=True)
class Conflict:
    subject: str  # the session or file
    part: str
    mine: str | None  # None where that side deleted it
    theirs: str | None
    divisible: bool = True  # both versions can be kept

    @property
    def id(self) -> str:
        """From both texts, so that a choice never applies to what the person has not seen."""
        return hashlib.sha256(ascii(astuple(self)).encode()).hexdigest()[:20]

    @property
    def allows_both(self) -> bool:
        return self.divisible and self.mine is not None and self.theirs is not None


class Conflicts(Refusal):
    def __init__(self, conflicts: list[Conflict]) -> None:
        super().__init__(_("Both sides changed the same thing. Nothing is synced until you choose what to keep."), 409)
        self.conflicts = conflicts


@dataclass
class Choices:
    made: Mapping[str, str] = field(default_factory=dict)  # by the conflict's id
    otherwise: Keep | None = None
    _met: dict[str, Conflict] = field(default_factory=dict)
    _is_open: bool = False

    def ask(self, conflict: Conflict) -> Keep:
        """With no choice yet the merge goes on, so that all conflicts are shown together."""
        self._met[conflict.id] = conflict
        chosen = self.made.get(conflict.id, self.otherwise)
        if chosen in (Keep.MINE, Keep.THEIRS) or (chosen == Keep.BOTH and conflict.allows_both):
            return Keep(chosen)
        self._is_open = True
        return Keep.MINE

    def require_made(self) -> None:
        if self._is_open:
            raise Conflicts(list(self._met.values()))
