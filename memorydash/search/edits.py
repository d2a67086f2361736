"""Terms for changed files, so that a name or the end of a path finds each edit."""

import hashlib
import re
from pathlib import PurePosixPath

from memorydash.dialog.work import CHANGED, QUOTED

FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{0,200}\w\.[A-Za-z]\w{0,9}(?![\w/])|\b[A-Z][a-z]+file\b", re.ASCII)
NAMES_PER_PROMPT = 20  # many are no files, such as os.path


def edit_terms(text: str) -> str:
    """For the index: nothing unless the text is a list of changed files."""
    paths = QUOTED.findall(text) if text.startswith(CHANGED) else []
    return "".join(f" {term}" for path in paths for term in _terms_of(path))


def file_terms(name: str) -> list[str]:
    """An edit with any of these is of that file: its path ends with the name, or a longer name ends with its path."""
    tails = _tails(name)
    whole = tails[1:] if name.startswith(("/", "~")) else tails[1:-1]
    return [_term("tail", tail) for tail in tails[:1]] + [_term("whole", tail) for tail in whole]


def is_path_of(name: str, path: str) -> bool:
    return not set(file_terms(name)).isdisjoint(_terms_of(path))


def files_named_in(prompt: str) -> list[str]:
    return list(dict.fromkeys(FILE_NAME.findall(prompt)))[:NAMES_PER_PROMPT]


def _terms_of(path: str) -> list[str]:
    tails = _tails(path)
    stems = [PurePosixPath(tail).stem for tail in tails[-1:]]
    return [_term("tail", tail) for tail in tails + stems] + [_term("whole", tail) for tail in tails[:1]]


def _tails(path: str) -> list[str]:
    """Longest first."""
    parts = [part for part in path.strip().casefold().replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return ["/".join(parts[at:]) for at in range(len(parts))]


def _term(kind: str, path: str) -> str:
    return "__" + hashlib.blake2b(f"{kind} {path}".encode(errors="replace"), digest_size=6).hexdigest()
