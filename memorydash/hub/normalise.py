"""The one change made to saved text, so that mh parses it back to the same exchanges."""

import re
from collections.abc import Iterator, Sequence

from memoryhub.curate import FENCE_RE, HEADING_RE, NO_REPLY

LINE_BREAKS = re.compile("\r\n|[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# A conflict that only a hub can have: over a file's preamble, or with one of its commits.
HUB_CONFLICT = re.compile(
    r"^<{7} .*\n(?:_Pure dialog extracted|_Compacted summary) |^>{7} .*\((?:save|curate|sync|summary): ", re.MULTILINE
)
# Looking for each of these is much quicker than learning that the patterns above find nothing.
ODD_CHARACTERS = "\0\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
MAY_MISLEAD = ("```", "~~~", "## User", "## A", "## Q", "<" * 7, ">" * 7)


def storable(text: str) -> str:
    """With plain newlines, and without what UTF-8 cannot hold or git takes for binary."""
    if _is_storable(text):
        return text
    return UNSTORABLE.sub("\ufffd", LINE_BREAKS.sub("\n", text))


def _is_storable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return not any(map(text.__contains__, ODD_CHARACTERS))


def normalise(text: str) -> str:
    if (text := storable(text).strip()) == NO_REPLY:
        return "\\" + NO_REPLY
    if not any(mark[0] in text and mark in text for mark in MAY_MISLEAD):
        return text
    if "<" * 7 in text or ">" * 7 in text:
        text = HUB_CONFLICT.sub(r"\\\g<0>", text)
    lines, fence = text.split("\n"), ""
    for number, fence in enumerate(open_fences(lines)):
        if not fence and "#" in lines[number] and HEADING_RE.match(lines[number]):
            lines[number] = "\\" + lines[number]
    return "\n".join([*lines, fence] if fence else lines)


def open_fences(lines: Sequence[str]) -> Iterator[str]:
    """For each line, the code fence that mh holds open after it."""
    fence = ""
    for line in lines:
        if ("```" in line or "~~~" in line) and (found := FENCE_RE.match(line)) and fence in ("", found[1]):
            fence = "" if fence else found[1]
        yield fence
