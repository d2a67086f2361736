"""The lock that our saves and our maps take before they change a hub."""

from pathlib import Path

from filelock import FileLock

from memorydash.hub.discovery import git_folder


def private_folder(hub: Path) -> Path:
    """What we keep with the hub and out of its commits."""
    return git_folder(hub) / "memorydash"


def hub_lock(hub: Path, timeout: float) -> FileLock:
    private_folder(hub).mkdir(exist_ok=True)
    return FileLock(private_folder(hub) / "lock", timeout=timeout, poll_interval=0.005)
