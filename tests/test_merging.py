"""The merge of a log with its saved file, with no disk and no git."""

from dataclasses import replace

import pytest

from memorydash.curation.alignment import align
from memorydash.curation.draft import Withheld
from memorydash.curation.evidence import Evidence
from memorydash.curation.merge import merge
from memorydash.dialog.marks import Mark, Progress, read_progress
from memorydash.dialog.messages import Message
from memorydash.dialog.pairing import LoggedExchange
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import Ledger


def logged(number, *more):
    answers = [Message(False, text, 0, "/") for text in (f"a{number}", *more)]
    return LoggedExchange(f"id{number}", Message(True, f"q{number}", 0, "/"), answers)


def log(count):
    return [logged(number) for number in range(1, count + 1)]


def saved(draft):
    """The file and the ledger that a save of the draft leaves."""
    source = draft.progress.written("dsh")
    return replace(draft.document(), source=source), draft.recorded_in(Ledger(source=source))


def grown(exchanges, document=None, ledger=None, withheld=None):
    draft = merge(exchanges, Evidence.of(document or Document()), ledger or Ledger(), withheld or {})
    draft.add_new()
    return draft


def answers(draft):
    return [entry.exchange.answer for entry in draft.entries]


def without(document, number):
    return replace(document, exchanges=document.exchanges[: number - 1] + document.exchanges[number:])


def test_a_mark_reads_back():
    assert read_progress(Progress(Mark(14, 2), Mark(3, 1)).written("dsh")) == ((14, 2), (3, 1))
    assert read_progress("transcript.jsonl") is None


@pytest.mark.parametrize("ledger_lost", [False, True])
@pytest.mark.parametrize("deleted", [1, 2, 3])
def test_a_deleted_exchange_is_not_added_again(deleted, ledger_lost):
    document, ledger = saved(grown(log(3)))
    draft = grown(log(4), without(document, deleted), None if ledger_lost else ledger)
    assert answers(draft) == [f"a{number}" for number in (1, 2, 3, 4) if number != deleted]


def test_an_edited_answer_grows_from_the_edit():
    document, ledger = saved(grown(log(1)))
    edited = replace(document, exchanges=(Exchange("q1", "edited"),))
    assert answers(grown([logged(1, "more")], edited, ledger)) == ["edited\n\nmore"]


def test_a_withheld_exchange_waits_to_be_put_back_in_its_place():
    draft = grown(log(3), withheld={"id2": Withheld("paused", 1)})
    assert answers(draft) == ["a1", "a3"]
    draft.put_back("id2")
    assert answers(draft) == ["a1", "a2", "a3"]


def test_an_exchange_left_out_behind_a_summary_is_not_restored():
    draft = grown(log(2))
    draft.summarise("Summary.", 2)
    draft.leave_out("id1")
    draft = grown(log(3), *saved(draft))
    draft.restore_dialog()
    assert (draft.lead, answers(draft)) == ("", ["a2", "a3"])


WRITTEN = {name: Exchange(f"about {name} here", f"answer on {name} there") for name in "abc"}


@pytest.mark.parametrize(
    ("found", "ids"),
    [
        ([WRITTEN["c"], WRITTEN["a"]], ["c", "a"]),
        ([WRITTEN["a"], Exchange("mine", "too"), WRITTEN["b"], WRITTEN["c"]], ["a", None, "b", "c"]),
        ([WRITTEN["a"], Exchange("about c here", "reworded")], ["a", "c"]),
    ],
    ids=["moved", "added", "edited beside a deletion"],
)
def test_a_changed_file_is_aligned_with_the_log(found, ids):
    assert align(found, WRITTEN, set()) == ids
