"""Works out what the index will hold of a file. This is the slow part, so it needs no lock."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from memorydash.hub.document import Document, Exchange
from memorydash.search import origins
from memorydash.search.cues import CHANGE, cues_in, user_cues_in
from memorydash.search.edits import edit_terms
from memorydash.search.origins import File, Listing, Note
from memorydash.search.passages import Kind, Passage, cut, exchange_passages
from memorydash.search.retired import retired_terms
from memorydash.search.terms import chunks_of, terms_of

DIGEST = 8  # bytes
BY_USER = (Kind.USER, Kind.NOTE)


class Indexed:
    """A passage, with what is stored beside it."""

    def __init__(self, passage: Passage, *, opens_message: bool = False) -> None:
        self.passage, self.key = passage, int(passage.id, 16) - (1 << 63)
        self._chunks = chunks_of(passage.text)
        self.cues = cues_in(passage.text, self._chunks)
        if passage.kind in BY_USER:
            self.cues |= user_cues_in(passage.text, opens_message=opens_message)

    @cached_property
    def terms(self) -> str:
        """Those of its words, and on a second line those for what it changed or retired."""
        text, chunks, self._chunks = self.passage.text, self._chunks, []
        return f"{terms_of(chunks)}\n{edit_terms(text)}{retired_terms(text) if self.cues & CHANGE else ''}"


@dataclass(frozen=True)
class Part:
    """An exchange, or with the number 0 the text above them all."""

    number: int
    exchange: Exchange
    lead_kind: Kind
    mask_secrets: bool

    @cached_property
    def digest(self) -> bytes:
        question, answer, _model = self.exchange
        identity = f"{self.mask_secrets} {0 if self.number else self.lead_kind} {question}\0{answer}"
        return hashlib.blake2b(identity.encode(errors="replace"), digest_size=DIGEST).digest()

    @cached_property
    def passages(self) -> list[Indexed]:
        question, answer = (_prepare(text, self.mask_secrets) for text in self.exchange[:2])
        if not self.number:
            return [Indexed(Passage(0, self.lead_kind, *piece)) for piece in cut(answer)]
        found = exchange_passages(self.number, question, answer)
        return [Indexed(one, opens_message=at == 0 and one.kind is Kind.USER) for at, one in enumerate(found)]


class Analysis:
    def __init__(self, listing: Listing, file: File) -> None:
        origin, mask_secrets = listing.origin(file), listing.mask_secrets
        document, self.weight = origins.read_origin(listing.catalog.hub, origin)
        self.file, self.path = file, origin.path
        # Prepared before it is cut short, since half a secret may not look like one.
        self.title = Document(lead=_prepare(document.opening[:4000], mask_secrets)).title
        self.branch = _prepare(document.branch, mask_secrets)
        kind = Kind.NOTE if isinstance(origin, Note) else Kind.LEAD
        exchanges = [Exchange("", document.lead), *document.exchanges]
        self.parts = [Part(number, exchange, kind, mask_secrets) for number, exchange in enumerate(exchanges)]


def _prepare(text: str, mask_secrets: bool) -> str:
    return text and origins.prepare(text.replace("\0", "\ufffd"), mask_secrets=mask_secrets)
