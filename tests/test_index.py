import sqlite3
import threading
from contextlib import closing
from datetime import date

import pytest

from memorydash.giving.blocks import session_tokens
from memorydash.hub.contents import read_contents
from memorydash.search import index, origins
from memorydash.search.dates import nearness, periods_in
from tests.support.memory import Memory, changed


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "shop")


@pytest.fixture
def prepared(monkeypatch):
    """Each text that enters the index. The word hunter2 stands for a secret."""
    texts = []

    def prepare(text, *, mask_secrets):
        texts.append(text)
        return text.replace("hunter2", "[masked]") if mask_secrets else text

    monkeypatch.setattr(origins, "prepare", prepare)
    return texts


def stored(memory):
    with closing(sqlite3.connect(index.index_of(memory.hub).path)) as db:
        return sorted(text for (text,) in db.execute("SELECT text FROM passages"))


def test_a_grown_session_is_indexed_by_its_new_exchanges(memory, prepared):
    turns = [(f"q{number}", f"a{number}") for number in range(5)]
    old = memory.put("s", *turns, given_title="Title")
    memory.settle()
    prepared.clear()
    old.unlink()
    memory.put("s", *turns, ("walrus", "tusks"), given_title="Title")
    assert memory.names("walrus") == ["s"]
    assert sorted(prepared) == ["Title", "tusks", "walrus"]


def test_a_repeated_passage_is_stored_once(memory):
    memory.put("a", ("walrus", "tusks"))
    memory.put("b", ("walrus", "whiskers"))
    assert memory.names("walrus") == ["b", "a"]
    assert stored(memory) == ["tusks", "walrus", "whiskers"]


def test_deleted_text_leaves_the_index(memory):
    gone = memory.put("a", ("walrus", "tusks"))
    memory.put("b", ("walrus", "whiskers"))
    memory.settle()
    gone.unlink()
    assert memory.names("tusks") == []
    assert stored(memory) == ["walrus", "whiskers"]


def test_exchange_numbers_follow_a_deletion(memory):
    old = memory.put("s", ("first", "one"), ("walrus", "tusks"))
    memory.settle()
    old.unlink()
    memory.put("s", ("walrus", "tusks"))
    assert memory.search("tusks")[0].excerpts[0].number == 1


def test_a_session_of_megabytes_is_recalled(memory):
    memory.put("huge", *[(f"Step {n}.", f"Filler {n}. " * 300) for n in range(600)], ("Walrus port?", "It is 7311."))
    memory.settle()
    assert "7311" in memory.text("walrus port")


def test_a_prompt_does_not_wait_for_a_large_first_indexing(memory, monkeypatch):
    memory.put("old", ("Walrus port?", "It is 7311."))
    memory.settle()
    memory.put("new", ("Seal port?", "It is 7312."))
    go_on = threading.Event()
    monkeypatch.setattr(index, "INDEXED_AT_ONCE", 0)
    monkeypatch.setattr(origins, "prepare", lambda text, mask_secrets: go_on.wait(30) and text)
    part = memory.recall("walrus port")
    go_on.set()
    assert ("7311" in part.blocks[1].text, "being indexed" in part.notices[0]) == (True, True)
    assert memory.names("seal") == ["new"]


def test_another_process_can_share_the_index(memory, monkeypatch):
    path = memory.put("a", ("walrus", "tusks"))
    memory.settle()
    path.write_text(path.read_text().replace("tusks", "whiskers"))
    other = index.Index(memory.hub)
    other.ask(origins.list_origins(memory.catalog, (), mask_secrets=True), lambda view: None, wait=True)
    assert (memory.names("tusks"), memory.names("whiskers")) == ([], ["a"])


def test_all_that_is_shown_has_been_prepared(memory, prepared):
    memory.put("s", ("walrus hunter2", "tusks hunter2"), branch="hunter2")
    memory.note("MEMORY.md", "walrus hunter2")
    assert "hunter2" in memory.text("walrus", mask_secrets=False)
    assert "hunter2" not in memory.text("walrus") + repr(memory.search("walrus")) + repr(stored(memory))


def test_erasing_leaves_no_file(memory):
    memory.put("s", ("walrus", "tusks"))
    memory.settle()
    index.erase_index(memory.hub)
    assert list(index.index_of(memory.hub).path.parent.iterdir()) == []
    assert memory.names("walrus") == ["s"]


def test_a_note_is_found_as_it_is_now(memory):
    path = memory.note("2026-04-02.md", "The walrus is in.")
    assert [(r.id, r.date, r.session) for r in memory.search("walrus")] == [
        ("project memory/2026-04-02.md", "2026-04-02", None)
    ]
    path.write_text("The seal is in.")
    assert memory.search("walrus") == []


def test_a_note_that_links_out_of_the_project_is_not_read(memory, tmp_path):
    (tmp_path / "outside.md").write_text("walrus")
    path = memory.note("MEMORY.md", "")
    path.unlink()
    path.symlink_to(tmp_path / "outside.md")
    assert memory.search("walrus") == []


@pytest.fixture
def edits(memory):
    memory.put("made", ("Create the cart.", changed("Done.", "src/shop/cart.py")), branch="one")
    memory.put("other", ("Look at cart.py.", changed("Done.", "src/shop/gocart.py")), branch="one")
    rounds, taxes = (("Round totals.", "Add taxes.")[n] for n in range(2))
    turns = [(request, changed("Done.", "README.md", "src/shop/cart.py")) for request in (rounds, taxes)]
    memory.put("last", *turns, ("Thanks.", "Welcome."), branch="two")
    return memory


@pytest.mark.parametrize(
    "name", ["cart.py", "cart", "shop/cart.py", "./src/shop/cart.py", "/home/me/x/src/shop/cart.py"]
)
def test_a_files_history_is_newest_first(edits, name):
    assert edits.names("", file=name) == ["last", "made"]


def test_a_file_in_another_folder_is_another_file(edits):
    assert edits.names("", file="lib/cart.py") == []


def test_a_file_hit_points_at_the_last_edit(edits):
    excerpts = edits.search("", file="cart.py")[0].excerpts
    assert [(e.number, str(e)) for e in excerpts] == [
        (2, "Changed: src/shop/cart.py — Add taxes."),
        (1, "Changed: src/shop/cart.py — Round totals."),
    ]


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("create", {"file": "cart.py"}, {"made"}),
        ("cart", {"branch": "two"}, {"last"}),
        ("cart", {"branch": "none"}, set()),
        ("cart", {"since": date(2026, 3, 2)}, {"other", "last"}),
        ("cart", {"until": date(2026, 3, 2)}, {"made", "other"}),
    ],
)
def test_filters_narrow_a_search(edits, query, options, expected):
    assert set(edits.names(query, **options)) == expected


def test_a_result_has_the_tokens_that_loading_it_costs(edits):
    for result in edits.search("cart"):
        assert result.tokens == session_tokens(result.session, read_contents(edits.hub, result.session))


def test_the_order_does_not_depend_on_the_limit(memory):
    for number in range(30):
        memory.put(f"s{number}", ("walrus " + "seal " * (number % 3), "tusks " * (number % 4)))
    everything = memory.names("walrus seal tusks", 30)
    assert [memory.names("walrus seal tusks", limit) for limit in (1, 7)] == [everything[:1], everything[:7]]


@pytest.mark.parametrize(("query", "best"), [("请求超时", "request"), ("在线支付", "online"), ("缓存", "cache")])
def test_a_chinese_query_keeps_its_words(memory, query, best):
    memory.put("request", ("看看", "请求偶尔超时，等一会儿就恢复"))
    memory.put("online", ("看看", "在线的时候才能支付，断网就不行"))
    memory.put("cache", ("Look.", "The cache is cold."))
    memory.put("others", ("看看", "超时，支付"))
    assert memory.names(query)[0] == best


@pytest.mark.parametrize(
    ("prompt", "day"), [("in March 2026, ticket 2026-45", "2026-03-14"), ("on December 30", "2027-01-01")]
)
def test_a_date_in_a_prompt_favours_its_days(prompt, day):
    assert nearness(periods_in(prompt), day) > 0.5


def test_names_that_are_no_files_do_not_crowd_out_one_that_is(edits):
    part = edits.recall("With os.path and json.loads, e.g. what did we last change in cart.py?")
    assert "file" in [passage.reason for passage in part.passages]
