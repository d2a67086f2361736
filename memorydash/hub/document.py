"""A saved session's text as exchanges, and back."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from memoryhub import curate, purify

from memorydash.hub.normalise import open_fences

SEPARATOR = "---"


class Exchange(NamedTuple):
    question: str
    answer: str
    model: str = ""

    def render(self, number: int) -> str:
        return f"## User {number}\n\n{self.question}\n\n## Agent {number}\n\n{self.answer or curate.NO_REPLY}"


@dataclass(frozen=True)
class Document:
    exchanges: tuple[Exchange, ...] = ()
    lead: str = ""  # the summary, or whatever a person wrote above the exchanges
    summarised: int | None = None  # for a summary, how many exchanges it stands for
    source: str = ""
    session_id: str | None = None

    @property
    def title(self) -> str:
        opening = self.lead or next((exchange.question for exchange in self.exchanges), "")
        return " ".join(opening[:400].lstrip("# ").split())[:120]


def parse(text: str) -> Document:
    """Also reads what mh will not edit: a summary with later exchanges, or a file changed by hand."""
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
    dialog = purify.render(turns, document.source, document.session_id, models)
    if not document.lead and document.summarised is None:
        return dialog
    title, preamble, *exchanges = dialog.rstrip().split("\n\n", 2)
    body = "\n\n".join(filter(None, [document.lead, *exchanges]))
    if document.summarised is None:
        return f"{title}\n\n{preamble}\n\n{body}\n"
    return curate.render_compacted(body, document.source, document.session_id, document.summarised)


def model_label(model: object) -> str:
    """The model's name if mh's headings can hold it."""
    return model if isinstance(model, str) and purify.MODEL_RE.fullmatch(model) else ""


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
