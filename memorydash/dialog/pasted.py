"""Takes our own frame out of a prompt that it was pasted into, or memory would be saved again as dialog."""

import re

PASTED = "[pasted memory]"
OPENING = re.compile(r"Memory (?:(?:auto-loaded|recalled) by memorydash|loaded by mh_load)")
TAG_BEFORE = re.compile(r"(?:<|&lt;)system-reminder(?:>|&gt;)(?:[\s>|]|\\[rn])*\Z")
TAG = re.compile(r"<(/?)system-reminder>")
QUOTE = re.compile(r"[ \t]*[>|]")
LABEL = re.compile(
    r"^[ \t>|]*+(?:Memory from:|<!-- mh session:|Recalled from |Briefing: |Saved sessions left out|"
    r"(?:## )?(?:User|Agent) \d)",
    re.MULTILINE,
)
FENCE = re.compile(r"^(?:```+|~~~+)[ \t\r]*$", re.MULTILINE)
FENCE_BEFORE = re.compile(r"(?:```|~~~)\w*\r?\n\Z")
UNQUOTED_LINE = re.compile(r"\r?\n(?![ \t]*[>|])")
PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*+\S.*)*")
LOOKBACK = 80


def without_frames(text: str) -> str:
    openings = list(OPENING.finditer(text))
    starts = [_start(text, opening) for opening in openings]
    parts, position = [], 0
    for opening, start, limit in zip(openings, starts, [*starts[1:], len(text)], strict=False):
        if start >= position and (end := _end(text, start, opening, limit)):
            parts += [text[position:start], PASTED]
            position = end
    return "".join(parts) + text[position:]


def _start(text: str, opening: re.Match[str]) -> int:
    tag = TAG_BEFORE.search(text, max(opening.start() - LOOKBACK, 0), opening.start())
    return (tag or opening).start()


def _end(text: str, start: int, opening: re.Match[str], limit: int) -> int | None:
    """Where the frame ends, or None if its first sentence is only mentioned."""
    before = text[max(start - LOOKBACK, 0) : start]
    indent = before.rpartition("\n")[2]
    is_tagged, starts_line = start < opening.start(), not indent.strip(" \t>|")
    tag = TAG.search(text, opening.end(), limit)
    limit = tag.start() if tag else limit
    paragraphs = list(PARAGRAPH.finditer(text, opening.start(), limit))
    has_label = LABEL.search(text, opening.end(), limit)
    is_whole_sentence = text.startswith((".", ":", ","), opening.end())
    is_closed = tag and tag[1]
    if not (is_tagged or (is_whole_sentence and (has_label or (starts_line and is_closed)))):
        return None
    if tag and is_closed:
        return tag.end()
    if QUOTE.match(indent) and (unquoted := UNQUOTED_LINE.search(text, opening.end(), limit)):
        return unquoted.start()
    if FENCE_BEFORE.search(before) and (fences := list(FENCE.finditer(text, opening.end(), limit))):
        return fences[-1].start() - 1
    if len(paragraphs) == 1 and not (starts_line or has_label):
        return None
    return paragraphs[-2 if _ends_with_own_words(paragraphs) else -1].end()


def _ends_with_own_words(paragraphs: list[re.Match[str]]) -> bool:
    """With the frame's end lost, the last paragraph is taken for the person's unless it is evidently memory."""
    if len(paragraphs) < 2:
        return False
    previous, last = paragraphs[-2][0], paragraphs[-1][0]
    follows_heading = LABEL.match(previous) and "\n" not in previous
    return not (follows_heading or LABEL.search(last) or last.startswith(("- ", "#")))
