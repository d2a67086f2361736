"""A server with a home folder of its own, so that a benchmark touches nothing of the user's."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import platformdirs

from tests.support.server import Server


@contextmanager
def sandbox() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="memorydash-") as name:
        folder = Path(name).resolve()
        (folder / "home").mkdir()
        (folder / "home/.gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.invalid\n")
        users = ("MH_", "GIT_", "XDG_", "CLAUDE", "CODEX")
        env = {key: value for key, value in os.environ.items() if not key.startswith(users)}
        env |= {"XDG_CACHE_HOME": str(platformdirs.user_cache_path()), "HOME": str(folder / "home")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        with patch.dict(os.environ, env, clear=True), closing(Server(folder)) as server:
            yield server
