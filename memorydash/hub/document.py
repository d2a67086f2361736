"""A saved session's text as exchanges, and back."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from memoryhub import curate, purify

from memorydash.hub.normalise import open_fences, storable

SEPARATOR = "---"
LONGEST_TITLE = 120
HEADING_MARK = re.compile(r"\A\s*#+ ")
# The preamble's session slot is the only place for these where mh still edits the file.
SLOT = re.compile(
    r"(?P<id>.*?)(?:; branch: (?P<branch>\S+))?(?P<titled>; title: (?P<title>.*) #(?P<check>\w{6}))?", re.S
)


class Exchange(NamedTuple):
    question: str
    answer: str
    model: str = ""

    def changed_by(self, change: Callable[[str], str]) -> Exchange:
        return Exchange(change(self.question), change(self.answer), self.model)

    def render(self, number: int) -> str:
        return f"## User {number}\n\n{self.question}\n\n## Agent {number}\n\n{self.answer or curate.NO_REPLY}"


@dataclass(frozen=True)
class Document:
    exchanges: tuple[Exchange, ...] = ()
    lead: str = ""  # the summary, or whatever a person wrote above the exchanges
    summarised: int | None = None  # for a summary, how many exchanges it stands for
    source: str = ""
    session_id: str | None = None
    branch: str = ""
    given_title: str = ""  # by the harness or the person

    def changed_by(self, change: Callable[[str], str]) -> Document:
        exchanges = tuple(exchange.changed_by(change) for exchange in self.exchanges)
        return replace(self, exchanges=exchanges, lead=change(self.lead), given_title=change(self.given_title))

    @property
    def opening(self) -> str:
        """What its title is taken from."""
        return self.given_title or self.lead or next((exchange.question for exchange in self.exchanges), "")

    @property
    def title(self) -> str:
        return self.given_title or " ".join(HEADING_MARK.sub("", self.opening[:400]).split())[:LONGEST_TITLE]


def parse(text: str) -> Document:
    """Also reads what mh will not edit: a summary with later exchanges, or a file changed by hand."""
    document = _parse(text)
    slot = SLOT.fullmatch(document.session_id or "")
    assert slot  # every part of it is optional
    title = slot["title"] if slot["title"] and _title_holds(slot, document) else ""
    return replace(document, session_id=slot["id"] or None, branch=slot["branch"] or "", given_title=title)


def without_stale_title(text: str) -> str:
    """A title may repeat the first question, so it must not outlive that question's deletion."""
    if "; title: " not in text:
        return text
    document = _parse(text)
    slot = SLOT.fullmatch(document.session_id or "")
    if not slot or not slot["titled"] or _title_holds(slot, document):
        return text
    kept = slot.string[: slot.start("titled")]
    return text.replace(f" (session `{slot.string}`)", f" (session `{kept}`)" if kept else "", 1)


def keeping_title(old: str, new: str) -> str:
    """The new text of a file, whose title goes on holding although its first question was changed."""
    if "; title: " not in old or not parse(old).given_title:
        return new
    before, after = (f" #{_checksum(_parse(storable(text)))}`)" for text in (old, new))
    return new.replace(before, after, 1)


def _parse(text: str) -> Document:
    """With the whole session slot as the session's id."""
    whole = curate.parse(text)
    if whole and whole.editable:
        exchanges = (Exchange(*turn, model) for turn, model in zip(whole.turns, whole.models, strict=True))
        return Document(tuple(exchanges), "", None, whole.source, whole.session_id)

    head, exchanges_found = _split(text.split("\n"))
    for number, line in enumerate(head):
        summary = curate.COMPACT_PREAMBLE_RE.match(line)
        if preamble := summary or curate.PREAMBLE_RE.match(line):
            above = [line for line in head[:number] if not line.startswith("# Session Context")]
            lead = "\n".join(above + head[number + 1 :]).strip()
            count = int(summary["n"]) if summary else None
            return Document(exchanges_found, lead, count, preamble["src"], preamble["sid"])
    return Document(exchanges_found, "\n".join(head).strip())


def render(document: Document) -> str:
    turns = [(exchange.question, exchange.answer) for exchange in document.exchanges]
    models = [exchange.model for exchange in document.exchanges]
    dialog = purify.render(turns, document.source, _slot(document), models)
    if not document.lead and document.summarised is None:
        return dialog
    title, preamble, *exchanges = dialog.rstrip().split("\n\n", 2)
    body = "\n\n".join(filter(None, [document.lead, *exchanges]))
    if document.summarised is None:
        return f"{title}\n\n{preamble}\n\n{body}\n"
    return curate.render_compacted(body, document.source, _slot(document), document.summarised)


def model_label(model: object) -> str:
    """The model's name if mh's headings can hold it."""
    return model if isinstance(model, str) and purify.MODEL_RE.fullmatch(model) else ""


def _slot(document: Document) -> str:
    branch, title = (storable(fact).replace("`", "'").split() for fact in (document.branch, document.given_title))
    slot = document.session_id or ""
    if branch:
        slot += f"; branch: {'-'.join(branch)}"
    if title:
        slot += f"; title: {' '.join(title)[:LONGEST_TITLE].rstrip()} #{_checksum(document)}"
    return slot


def _title_holds(slot: re.Match[str], document: Document) -> bool:
    return document.summarised is not None or (bool(document.exchanges) and slot["check"] == _checksum(document))


def _checksum(document: Document) -> str:
    question = document.exchanges[0].question.strip() if document.exchanges else ""
    return hashlib.blake2b(question.encode(errors="replace"), digest_size=3).hexdigest()


def _split(lines: list[str]) -> tuple[list[str], tuple[Exchange, ...]]:
    """Cut at headings whatever their numbers, since deleting an exchange by hand leaves a gap."""
    headings = [
        (number, heading)
        for number, fence in enumerate(open_fences(lines))
        if not fence and (heading := curate.HEADING_RE.match(lines[number]))
    ]
    exchanges: list[Exchange] = []
    bounds = pairwise([*(number for number, _ in headings), len(lines)])
    for (_, heading), (start, end) in zip(headings, bounds, strict=True):
        body = "\n".join(lines[start + 1 : end]).strip()
        if heading[1] in ("User", "Q"):
            exchanges.append(Exchange(body, ""))
            continue
        if end < len(lines):
            body = body.removesuffix(SEPARATOR).strip()
        question = exchanges.pop().question if exchanges and not exchanges[-1].answer else ""
        exchanges.append(Exchange(question, "" if body == curate.NO_REPLY else body, heading["model"] or ""))
    return lines[: headings[0][0]] if headings else lines, tuple(exchanges)
