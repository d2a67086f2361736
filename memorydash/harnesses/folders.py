"""Finding a harness's folders."""

import os
import shutil
from pathlib import Path


def named_home(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def has_program(name: str) -> bool:
    on_path = shutil.which(name)
    # One beside our own Python is for our tests.
    return bool(on_path and not Path(on_path).with_name("memorydash").exists())


def entries(folder: str) -> list[str]:
    """The paths of what it holds. Strings, since there may be many thousands."""
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except FileNotFoundError, NotADirectoryError:
        return []
