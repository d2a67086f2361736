"""Keeps the process small where the C library is glibc. Elsewhere these do nothing."""

import ctypes

M_ARENA_MAX = -8

_library = ctypes.CDLL(None)


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own and shrinks none, which takes the server past 150 MB."""
    if mallopt := getattr(_library, "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """glibc keeps what was once needed."""
    if trim := getattr(_library, "malloc_trim", None):
        trim(0)
