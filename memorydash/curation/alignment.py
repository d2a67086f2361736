"""Works out which exchange of the log each exchange in a saved file is, after a person has edited it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from memorydash.curation.words import words_of
from memorydash.dialog.marks import Mark, Progress
from memorydash.dialog.pairing import LoggedExchange
from memorydash.hub.document import Document, Exchange

RARE = 8  # exchanges that have a word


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


def infer_progress(logged: Sequence[LoggedExchange], versions: Iterable[Document]) -> Progress:
    """How far into the log a file had got when it does not say, as with the old plugin's files."""
    texts, furthest = [one.exchange() for one in logged], Mark()
    for document in versions:
        if summarised := min(document.summarised or 0, len(logged)):
            furthest = max(furthest, Mark(summarised, len(logged[summarised - 1].answers)))
        at = 0
        for question, answer, _model in document.exchanges:
            rest = range(at, len(logged))
            exact = (n for n in rest if texts[n][:2] == (question, answer))
            alike = (n for n in rest if question.endswith(texts[n].question) or answer == texts[n].answer != "")
            if (number := next(exact, None)) is None and (number := next(alike, None)) is None:
                # mh takes a compaction's summary for a question, and the rest of the turn for its answer.
                if at and any(one.text and one.text in answer for one in logged[at - 1].answers):
                    furthest = max(furthest, Mark(at, logged[at - 1].answers_in(answer)))
                continue
            # The old plugin left steering out, which joined the answers on either side of it.
            while number + 1 < len(logged) and _joined(logged[number], logged[number + 1], answer):
                number += 1
            at, furthest = number + 1, max(furthest, Mark(number + 1, logged[number].answers_in(answer)))
    return Progress(furthest, furthest)


def _joined(first: LoggedExchange, second: LoggedExchange, answer: str) -> bool:
    return bool(first.answers and second.answers) and f"{first.last.text}\n\n{second.answers[0].text}" in answer


def _pair_up(
    edited: list[int], originals: list[str], found: Sequence[Exchange], written: Mapping[str, Exchange]
) -> Iterable[tuple[int, str]]:
    if len(edited) == len(originals):
        return zip(edited, originals, strict=True)
    # Comparing every pair would be quadratic, and only rare words tell exchanges apart.
    holders: dict[str, list[str]] = defaultdict(list)
    for name in originals:
        for word in words_of(written[name]):
            holders[word].append(name)
    scores: dict[tuple[int, str], float] = defaultdict(float)
    for at in edited:
        for names in (holders[word] for word in words_of(found[at]) if 0 < len(holders[word]) <= RARE):
            for name in names:
                scores[at, name] += 1 / len(names)

    pairs: dict[int, str] = {}
    free = dict.fromkeys(originals)
    for at, name in sorted(scores, key=lambda pair: (-scores[pair], pair[0])):
        if at not in pairs and name in free:
            pairs[at] = name
            del free[name]
    # One that was rewritten entirely is taken for the first free original after its neighbour's.
    positions, after = {name: number for number, name in enumerate(originals)}, 0
    for at in edited:
        if at not in pairs and (spare := next((name for name in originals[after:] if name in free), None)):
            pairs[at] = spare
            del free[spare]
        after = positions[pairs[at]] + 1 if at in pairs else after
    return pairs.items()
