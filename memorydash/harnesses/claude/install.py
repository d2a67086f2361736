"""Connects Claude Code to memorydash."""

from collections.abc import Iterator

from memorydash.harnesses.protocol import Offer, Rival


def connect(home: str, offer: Offer) -> None:
    pass


def disconnect(home: str) -> None:
    pass


def is_connected(home: str) -> bool:
    return False


def is_up_to_date(home: str, offer: Offer) -> bool:
    return True


def problems(home: str) -> Iterator[tuple[str, str]]:
    return iter(())


def rivals(home: str) -> Iterator[Rival]:
    return iter(())
