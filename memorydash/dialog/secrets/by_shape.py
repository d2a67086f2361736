"""Secrets known by their look: a private key, a vendor's prefix, or any long random value with no harmless reading."""

import re
import string
from collections.abc import Iterator

from memorydash.dialog.markers import Span
from memorydash.dialog.secrets.harmless import is_harmless, is_harmless_in_path
from memorydash.dialog.secrets.randomness import HEX, UUID, looks_random

PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----(?:BEGIN|END))[\s\S])*+-----END [A-Z0-9 ]{1,50}-----|(?:\s+[\w+/=]{16,})+)",
    re.ASCII,
)
VENDOR = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|AIza|pypi-AgE)[\w-]{20,}"
    r"|(?:hf|npm|whsec)_[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|(?<![_-])sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,})",
    re.ASCII,
)
# A run is a stretch of the characters that keys are written in.
IN_RUN = bytes(chr(byte) in string.ascii_letters + string.digits + "_+/-" for byte in range(256))
SHORTEST, SHORTEST_HEX = 20, 32
LONG_RUN = b"\1" * SHORTEST
# Most long runs are paths and names, which these two patterns dismiss before any arithmetic.
LONG_CHUNK = re.compile(r"[A-Za-z0-9]{9}")
ODD_SPOT = re.compile(r"[0-9][A-Za-z]|[A-Z]{2}[a-z]|[a-z][A-Z][a-z]?[A-Z0-9]|[^aeiouy\W_]{6}")
WORD_SEGMENT = re.compile(r"(?:^|/)(?:[a-z_-]{3,}|[A-Z][a-z]{3,}|v\d)/|/[a-z_-]{5,}$")
HOST = re.compile(r"://[\w.-]+[.:]\Z")
SEGMENT = re.compile(rf"[^/]{{{SHORTEST},}}")
CORE = re.compile(rf"[A-Za-z0-9]{{{SHORTEST},}}")
# Some tokens have several parts, or are encoded for an address.
JOINT = r"(?:[.~]|%[0-9A-F]{2})"
FURTHER_PARTS = re.compile(
    rf"(?:{JOINT}(?![a-z_]+\b|[A-Z][a-z]+\b)[\w+/-]{{2,}}+)*+(?:={{1,2}}(?![\w\"'])|(?:%3D)*)", re.ASCII
)
EARLIER_PARTS = re.compile(rf"(?<![\w+/-])(?:(?![a-z_]+\b)[\w+/-]++{JOINT})+\Z", re.ASCII)
LINE_BREAK = re.compile(r"=*(?:\r?\n|\\n)[ \t]*")


def shaped_spans(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in PRIVATE_KEY.finditer(text))
    done, harmless_end = 0, None
    for start, end in _long_runs(text):
        run = text[start:end]
        if start < done or not LONG_CHUNK.search(run):
            continue
        if harmless_end is not None and LINE_BREAK.fullmatch(text, harmless_end, start) and "_" not in run:
            harmless_end = end  # the next line of a certificate or an image
            continue
        harmless_end = None
        if vendors := [found.span() for found in VENDOR.finditer(text, start, end)]:
            yield from vendors
        elif not ODD_SPOT.search(run):
            continue
        elif "/" in run and (_is_path(text, start, run) or not _is_random(run)):
            yield from _in_path(text, start, end)
        elif _is_random(run):
            first, done = _whole_token(text, start, end)
            if not is_harmless(text, first, done):
                yield first, done
            elif len(run) >= 60 and not HEX.fullmatch(run):
                harmless_end = end


def _long_runs(text: str) -> Iterator[Span]:
    in_run = text.encode("ascii", "replace").translate(IN_RUN) + b"\0"
    end = 0
    while (start := in_run.find(LONG_RUN, end)) >= 0:
        end = in_run.find(0, start)
        yield start, end


def _is_random(run: str) -> bool:
    run = UUID.sub("-", run)
    if any(looks_random(core) and (len(core) >= SHORTEST_HEX or not HEX.fullmatch(core)) for core in CORE.findall(run)):
        return True
    is_mixed_case = not (run.islower() or run.isupper())
    return len(run) >= SHORTEST and is_mixed_case and not HEX.fullmatch(run) and looks_random(run)


def _is_path(text: str, start: int, run: str) -> bool:
    return bool(WORD_SEGMENT.search(run) or run.startswith("//") or HOST.search(text, max(start - 80, 0), start))


def _in_path(text: str, start: int, end: int) -> Iterator[Span]:
    for segment in SEGMENT.finditer(text, start, end):
        if _is_random(segment[0]) and not is_harmless_in_path(text, *segment.span()):
            yield segment.span()


def _whole_token(text: str, start: int, end: int) -> Span:
    earlier = EARLIER_PARTS.search(text, max(start - 100, 0), start) if text[start - 1] in ".~%" else None
    further = FURTHER_PARTS.match(text, end)
    return earlier.start() if earlier else start, further.end() if further else end
