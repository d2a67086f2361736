"""What the log has and the save does not, since a title or a summary could bring it back in other words."""

from memorydash.curation.draft import Draft
from memorydash.curation.words import words, words_of
from memorydash.dialog.work import split_work
from memorydash.hub.document import Exchange


def has_removals(draft: Draft) -> bool:
    """Whether any exchange is left out, or has lost a word to an edit or a pause."""
    return any(kept is None for _logged, kept in _changed(draft).values()) or bool(cut_exchanges(draft))


def cut_exchanges(draft: Draft) -> set[str]:
    """Those that are kept, but without some of their words."""
    return {name for name, (logged, kept) in _changed(draft).items() if kept and _spoken(logged) - words_of(kept)}


def kept_title(draft: Draft, title: str) -> str:
    """The harness's title, unless the first prompt, which it comes from, or any of its words were removed."""
    entries = dict(draft.whole_dialog()) if title else {}
    first = draft.logged[0] if draft.logged else None
    if not first or first.id not in entries or entries[first.id].question != first.question.text:
        return ""
    if removed := {word for logged, _kept in _changed(draft).values() for word in words_of(logged)} & words(title):
        for exchange in entries.values():
            removed -= words_of(exchange)
    return "" if removed else title


def _spoken(exchange: Exchange) -> set[str]:
    """Without the work, whose lines also come and go with a setting."""
    return words(exchange.question, split_work(exchange.answer)[0])


def _changed(draft: Draft) -> dict[str, tuple[Exchange, Exchange | None]]:
    """By id, the exchange as it is logged and as it is kept."""
    kept = dict(draft.whole_dialog())
    dealt_with = (one for one in draft.logged if one.id in draft.seen or one.id in draft.left_out)
    pairs = ((one.id, one.exchange(0, draft.seen.get(one.id)), kept.get(one.id)) for one in dealt_with)
    return {name: (logged, saved) for name, logged, saved in pairs if saved is None or saved[:2] != logged[:2]}
