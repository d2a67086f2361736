"""Where a text has <private> spans, and which parts of one would give it away if they were repeated."""

import re
from collections.abc import Iterator

from memorydash.dialog.common_words import UNSPACED
from memorydash.dialog.markers import Span

TAG = re.compile(r"<(/?)private\s*+>", re.IGNORECASE)
# A tag alone in backticks or spoken of, a type such as PKey<Private>, or a field that a macOS log withholds.
MENTION = re.compile(
    r"(?<=`)<private>`|(?<=[A-Za-z:])<Private>|(?<==)<private>(?![^\s,;)\]])|<private>(?:[,;)] | tags?\b| ?标签)"
)
CLAUSE_END = re.compile(r"[\n\0，。；：！？、|]|[.,;:!?](?=\s|\Z)")
WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[.,@+/-][^\W{UNSPACED}]+)*|[{UNSPACED}]+")
UNSPACED_WORD = re.compile(f"[{UNSPACED}]")
CHINESE_JOINTS = re.compile("[我你他她]们?|[的是叫在了有和与]")
SPACED_NUMBER = re.compile(r"\d{2,6}(?: \d{2,6}){2,5}")
EDGES = " \t\r\n\"'`*_.,;:!?()[]{}“”‘’「」《》，。；：！？"
FEW_WORDS = 5
FEW_CHARACTERS = 16


def private_spans(text: str) -> list[Span]:
    """A span left open runs to the end of the message, unless its tag is only a mention."""
    closed, opened = _pair_tags(text)
    unclosed = next((start for start in opened if not MENTION.match(text, start)), None)
    if unclosed is None:
        return closed
    return [*(span for span in closed if span[0] < unclosed), (unclosed, len(text.rstrip()))]


def closed_spans(text: str) -> list[Span]:
    return [span for span in _pair_tags(text)[0] if not MENTION.match(text, span[0])]


def telling_parts(span: str) -> Iterator[str]:
    """Of a short span, the whole and each word. Of a long one, its clauses, names, numbers and addresses."""
    content = TAG.sub("\n", span).strip(EDGES)
    words = WORD.findall(content)
    is_short = len(words) <= FEW_WORDS and len(UNSPACED_WORD.findall(content)) <= FEW_CHARACTERS
    if is_short:
        yield " ".join(content.split())
    for clause in CLAUSE_END.split(content):
        words = WORD.findall(clause)
        if is_short or len(words) >= 3 or len(UNSPACED_WORD.findall(clause)) >= 3:
            yield clause.strip(EDGES)
        yield from SPACED_NUMBER.findall(clause)
        for place, word in enumerate(words):
            if UNSPACED_WORD.match(word):
                yield from (part for part in CHINESE_JOINTS.split(word) if is_short or len(part) >= 3)
            elif _is_telling(word, is_short=is_short, starts_clause=not place and not _is_name(words[:2])):
                yield word


def _is_name(words: list[str]) -> bool:
    return all(word.istitle() for word in words)


def _is_telling(word: str, *, is_short: bool, starts_clause: bool) -> bool:
    if word.isalpha():
        is_name = len(word) >= 3 and word[0].isupper() and (is_short or not starts_clause)
        return is_name or (is_short and len(word) >= 4)
    return len(word) >= 4 and (is_short or "@" in word or word.count(".") > 1 or any(map(str.isdigit, word)))


def _pair_tags(text: str) -> tuple[list[Span], list[int]]:
    """The outermost closed spans, and where the tags that were never closed start."""
    closed: list[Span] = []
    opened: list[int] = []
    backticks = position = 0
    for tag in TAG.finditer(text) if "<" in text else ():
        backticks, position = backticks + text.count("`", position, tag.start()), tag.start()
        if not tag[1]:
            opened.append(position)
        elif opened:
            start = opened.pop()
            is_alone_in_code = backticks % 2 and text[position - 1] == "`" == text[tag.end() : tag.end() + 1]
            if is_alone_in_code and MENTION.match(text, start):
                continue
            while closed and closed[-1][0] > start:
                closed.pop()
            closed.append((start, tag.end()))
    return closed, opened
