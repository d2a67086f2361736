"""Packing the lists of common terms makes them quicker to read, and changes no answer."""

import random
import sqlite3
import sys
from contextlib import closing

import psutil
import pytest
from django.test import override_settings

from memorydash import parallel
from memorydash.search import common_terms, index, postings
from tests.support.memory import Memory
from tests.support.server import eventually

WORDS = "walrus seal seals otter tusks whiskers harbour harbourmaster glacier 海象 get_walrus the".split()


def in_this_process(job):
    """Where the small limits below apply."""
    job((batches := []).append)
    yield from batches


@pytest.fixture
def memory(tmp_path, monkeypatch):
    for name, value in {"COMMON": 2, "NEGLIGIBLE": 1, "WORTH_PACKING": 1, "BYTES_PER_COMMIT": 1}.items():
        monkeypatch.setattr(common_terms, name, value)
    monkeypatch.setattr(postings, "MOST_RECENT", 0)  # or so small a hub is searched in memory
    monkeypatch.setattr(index, "from_another_process", in_this_process)
    return Memory(tmp_path / "shop")


@pytest.fixture
def walruses(memory):
    for number in range(3):
        memory.put(f"s{number}", (f"The walrus {number}", f"harbourmaster {number + 5}"))
    memory.settle()
    return index.index_of(memory.hub)


def packed(path):
    with closing(sqlite3.connect(path)) as db:
        return {query for (query,) in db.execute("SELECT query FROM common_terms")}


def test_common_words_and_their_prefixes_are_packed(walruses):
    walruses.pack_common_terms()
    assert packed(walruses.path) == {'"walrus"', '"walru"*', '"harbourmast"', '"harbo"*', common_terms.NO_TERMS}


def test_a_packed_word_is_not_read_from_the_full_text_index(memory, walruses, monkeypatch):
    walruses.pack_common_terms()
    monkeypatch.setattr(common_terms, "_listed", None)
    assert memory.names("walrus") == ["s2", "s1", "s0"]


@pytest.mark.parametrize("seed", range(4))
def test_packing_changes_no_answer(memory, monkeypatch, settings, tmp_path, seed):
    chance = random.Random(seed)

    def words():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 4)))

    def answers(queries, state):
        with monkeypatch.context() as anew, override_settings(STATE_DIR=state):
            anew.setattr(index, "_indexes", index.Cache(1))
            return [(repr(memory.search(query)), memory.text(query)) for query in queries]

    (unpacked := tmp_path / "unpacked").mkdir()
    for step in range(15):
        memory.put(f"s{step}", *[(words(), words()) for _ in range(2)])
        if chance.random() < 0.3:
            chance.choice(sorted(memory.hub.glob("checkpoints/*/*.md"))).unlink()
        memory.settle()
        if step % 4 == 1:
            index.index_of(memory.hub).pack_common_terms()
        assert answers(queries := [words(), words()], settings.STATE_DIR) == answers(queries, unpacked)
    assert len(packed(index.index_of(memory.hub).path)) > 5


def test_rows_that_are_far_apart_are_packed_whole(memory, walruses):
    with closing(sqlite3.connect(walruses.path)) as db, db:
        db.execute("UPDATE sqlite_sequence SET seq = 70000")
    memory.put("late", ("The walrus again", "tusks"))
    memory.settle()
    walruses.pack_common_terms()
    assert sorted(memory.names("walrus")) == ["late", "s0", "s1", "s2"]


def test_an_index_that_was_erased_meanwhile_gets_no_old_word(memory, walruses, monkeypatch):
    def erasing(job):
        batches = list(in_this_process(job))
        for path in memory.hub.glob("checkpoints/*/*.md"):
            path.unlink()
        index.erase_index(memory.hub)
        memory.put("new", ("seal", "whiskers"))
        memory.settle()
        yield from batches

    monkeypatch.setattr(index, "from_another_process", erasing)
    walruses.pack_common_terms()
    assert packed(walruses.path) == set()


def test_packing_is_put_off_while_someone_else_writes(walruses):
    with closing(sqlite3.connect(walruses.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        walruses.pack_common_terms()
    assert packed(walruses.path) == set()
    walruses.pack_common_terms()
    assert '"walrus"' in packed(walruses.path)


def test_packing_that_is_put_off_leaves_no_process(walruses, monkeypatch):
    monkeypatch.setattr(index, "from_another_process", parallel.from_another_process)
    before = psutil.Process().children()
    with closing(sqlite3.connect(walruses.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        walruses.pack_common_terms()
    assert packed(walruses.path) == set()
    assert set(psutil.Process().children()) <= set(before)
    walruses.pack_common_terms()
    assert common_terms.NO_TERMS in packed(walruses.path)


@pytest.mark.parametrize("program", [[sys.executable, "-c", "exit(1)"], ["/no/such/python"]])
def test_packing_that_fails_is_logged_and_costs_no_answer(memory, walruses, monkeypatch, caplog, program):
    monkeypatch.setattr(index, "from_another_process", parallel.from_another_process)
    monkeypatch.setattr(parallel, "PYTHON", program)
    walruses.pack_common_terms()
    assert "A process" in caplog.text
    assert memory.names("walrus") == ["s2", "s1", "s0"]


def test_the_server_packs_a_large_index_by_itself(server):
    project = server.project().with_hub()
    exchanges = "".join(f"## User {n}\n\nwalrus {n}\n\n## Agent {n}\n\nseal {n}\n\n" for n in range(1, 10_001))
    (next(project.hub.glob("checkpoints/*")) / "2026-03-01_1200_long.md").write_text(exchanges)
    project.search("walrus")
    project.start()
    [path] = server.state.glob("index/*.sqlite3")
    assert eventually(lambda: '"walrus"' in packed(path))


def test_a_word_that_is_gone_leaves_at_the_next_packing(memory, walruses):
    walruses.pack_common_terms()
    for path in memory.hub.glob("checkpoints/*/*.md"):
        path.unlink()
    memory.put("new", ("seal", "one seal"))
    memory.settle()
    walruses.pack_common_terms()
    assert packed(walruses.path) == {'"seal"', '"seal"*', common_terms.NO_TERMS}
