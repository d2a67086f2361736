"""Works out which exchange of the log each exchange in a saved file is, after a person has edited it."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from memorydash.curation.marks import Mark, seen_up_to
from memorydash.dialog.pairing import LoggedExchange
from memorydash.hub.document import Document, Exchange


def align(found: Sequence[Exchange], written: Mapping[str, Exchange], left_out: set[str]) -> list[str | None]:
    """The id of each exchange found; None for one that a person added."""
    ids = [name for name in written if name not in left_out]
    ours, theirs = [written[name][:2] for name in ids], [exchange[:2] for exchange in found]
    if ours == theirs:
        return list(ids)

    matched: list[str | None] = [None] * len(found)
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for tag, start, end, found_start, found_end in blocks:
        if tag == "equal":
            matched[found_start:found_end] = ids[start:end]

    # Moved within the file, or brought back by `git revert`.
    taken = set(matched)
    spare = {exchange[:2]: name for name, exchange in written.items() if name not in taken}
    matched = [name or spare.pop(text, None) for name, text in zip(matched, theirs, strict=True)]

    taken = set(matched)
    for tag, start, end, found_start, found_end in blocks:
        if tag == "replace":
            edited = [at for at in range(found_start, found_end) if matched[at] is None]
            originals = [name for name in ids[start:end] if name not in taken]
            for at, name in _pair_up(edited, originals, found, written):
                matched[at] = name
    return matched


def infer_seen(logged: Sequence[LoggedExchange], versions: Iterable[Document]) -> dict[str, int]:
    """How far into the log a file had got when it does not say, as with the old plugin's files."""
    count, parts = 0, 0
    for document in versions:
        reached, at = (document.summarised or 0, 10**9), 0
        for question, answer, _model in document.exchanges:
            rest = range(at, len(logged))
            exact = (n for n in rest if logged[n].exchange()[:2] == (question, answer))
            alike = (
                n
                for n in rest
                if question.endswith(logged[n].question.text) or answer == logged[n].exchange().answer != ""
            )
            if (number := next(exact, None)) is None and (number := next(alike, None)) is None:
                continue
            # The old plugin left steering out, which joined the answers on either side of it.
            while number + 1 < len(logged) and _joined(logged[number], logged[number + 1], answer):
                number += 1
            answers = logged[number].answers
            held = max((n for n, message in enumerate(answers, 1) if message.text in answer), default=len(answers))
            at, reached = number + 1, max(reached, (number + 1, held))
        count, parts = max((count, parts), reached)
    return seen_up_to(logged, Mark(count, parts))


def _joined(first: LoggedExchange, second: LoggedExchange, answer: str) -> bool:
    return bool(first.answers and second.answers) and f"{first.last.text}\n\n{second.answers[0].text}" in answer


def _pair_up(
    edited: list[int], originals: list[str], found: Sequence[Exchange], written: Mapping[str, Exchange]
) -> Iterable[tuple[int, str]]:
    if len(edited) == len(originals):
        return zip(edited, originals, strict=True)
    scores = [(_likeness(found[at], written[name]), at, name) for at in edited for name in originals]
    pairs: dict[int, str] = {}
    for _score, at, name in sorted(scores, key=lambda score: -score[0]):
        if at not in pairs and name not in pairs.values():
            pairs[at] = name
    return pairs.items()


def _likeness(one: Exchange, other: Exchange) -> float:
    sides = ((set(a.split()), set(b.split())) for a, b in zip(one[:2], other[:2], strict=True))
    return sum(len(a & b) / (len(a | b) or 1) for a, b in sides)
