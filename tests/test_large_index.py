"""What a large hub is spared: a look at every file, a new view after each save, and every place of a common word."""

import random
import shutil
import sqlite3
import sys
import time
from datetime import date

import pytest

from memorydash import parallel
from memorydash.search import bulk, candidates, index, origins, postings, ranking, survey, watcher
from tests.support.memory import Memory
from tests.support.project import run
from tests.support.server import eventually

WORDS = "walrus seal otter tusks whiskers flipper harbour harbourmaster glacier drift replaced never".split()


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "CHECKED_EACH_TIME", 0)
    return Memory(tmp_path / "shop")


def edit_in_place(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def unheard_edit(memory, monkeypatch):
    monkeypatch.setattr(watcher._Collector, "on_modified", lambda self, event: None)
    path = memory.put("s", ("Which port does the walrus use?", "Port 7311."), given_title="About 7311")
    memory.settle()
    edit_in_place(path, "7311", "8422")
    return memory


def test_a_search_never_quotes_text_that_is_gone(unheard_edit):
    assert "7311" not in (shown := repr(unheard_edit.search("walrus")))
    assert "8422" in shown


def test_recall_never_quotes_text_that_is_gone(unheard_edit):
    assert "Port 8422." in unheard_edit.text("Which port does the walrus use?")


def test_an_unchanged_hub_is_not_looked_through(memory, monkeypatch):
    for number in range(5):
        memory.put(f"s{number}", (f"walrus{number}x", "tusks"))
    memory.settle()
    looked_at, stamp = [], survey.stamp
    monkeypatch.setattr(survey, "stamp", lambda path, *rest: looked_at.append(path) or stamp(path, *rest))
    assert memory.names("tusks", 1) == ["s4"]
    assert [path[-5:] for path in looked_at] == ["s4.md"]


@pytest.mark.parametrize("checkpoint", ["main", "later"])
def test_a_word_added_in_place_is_found(memory, checkpoint):
    memory.put("first", ("seal", "whiskers"))
    memory.settle()
    path = memory.put("s", ("walrus", "tusks"), checkpoint=checkpoint)
    time.sleep(0.2)
    memory.settle()
    edit_in_place(path, "tusks", "flipper")
    assert eventually(lambda: memory.names("flipper")) == ["s"]


def test_a_replaced_checkpoints_folder_is_watched(memory):
    path, top = memory.put("s", ("walrus", "tusks")), memory.hub / "checkpoints"
    memory.settle()
    shutil.copytree(top.rename(memory.folder / "old"), top)
    memory.settle()
    edit_in_place(path, "tusks", "flipper")
    assert eventually(lambda: memory.names("flipper")) == ["s"]


def test_a_hub_that_cannot_be_watched_is_looked_through(memory, monkeypatch):
    def refuse(self):
        raise OSError("inotify watch limit reached")

    monkeypatch.setattr(watcher.Observer, "start", refuse)
    path = memory.put("s", ("walrus", "tusks"))
    memory.settle()
    edit_in_place(path, "tusks", "flipper")
    assert memory.names("flipper") == ["s"]


@pytest.mark.parametrize("seed", range(6))
def test_a_view_that_followed_changes_answers_as_a_new_one(memory, monkeypatch, seed):
    monkeypatch.setattr(postings, "MOST_RECENT", 6)
    monkeypatch.setattr(postings, "QUICK_TO_READ", 2)
    chance = random.Random(seed)

    def words():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 4)))

    def replace_text(path, text):
        path.unlink()
        path.write_text(text)

    def answers(queries):
        return [(repr(memory.search(query)), memory.text(query)) for query in queries]

    for step in range(25):
        files = sorted(memory.hub.glob("checkpoints/*/*.md"))
        path = chance.choice(files[-chance.choice([1, 2, 99]) :]) if files else None
        match chance.choice(["put", "put", "grow", "edit", "delete", "rename"]) if files else "put":
            case "put":
                memory.put(f"s{step}", *[(words(), words()) for _ in range(2)], checkpoint=chance.choice("ab"))
            case "grow":
                replace_text(path, f"{path.read_text()}\n## User 9\n\n{words()}\n\n## Agent 9\n\n{words()}\n")
            case "edit":
                replace_text(path, path.read_text().replace(chance.choice(WORDS), words()))
            case "delete":
                path.unlink()
            case "rename":
                path.parent.rename(f"{path.parent}{step}")
        memory.settle()
        followed = answers(queries := [words(), words()])
        with monkeypatch.context() as anew:
            anew.setattr(index, "_indexes", index.Cache(1))
            assert answers(queries) == followed


@pytest.fixture
def common(memory, monkeypatch):
    monkeypatch.setattr(candidates, "MOST_PLACES", 3)
    monkeypatch.setattr(candidates, "RARE", 3)
    memory.put("both", ("walrus", "tusks"), branch="old")
    memory.put("rare", ("walrus", "flipper"))
    for number in range(6):
        memory.put(f"s{number}", (f"seal {number}", "tusks"))
    return memory


def test_a_very_common_word_finds_the_newest(common):
    assert common.names("tusks") == ["s5", "s4", "s3"]


def test_a_very_common_word_counts_beside_a_rare_one(common):
    assert common.names("walrus tusks")[:2] == ["both", "rare"]


@pytest.mark.parametrize("only", [{"branch": "old"}, {"until": date(2026, 3, 1)}])
def test_a_filter_finds_old_uses_of_a_very_common_word(common, only):
    assert common.names("tusks", **only) == ["both"]


def test_a_rule_is_recalled_from_beyond_the_exchanges_that_are_ranked(memory, monkeypatch):
    monkeypatch.setattr(ranking, "EXCHANGES_RANKED", 1)
    memory.put("rule", ("Always sign the walrus release.", "Understood."))
    for number in range(3):
        memory.put(f"s{number}", (f"Walrus release {number}?", "The walrus release is tagged walrus-release."))
    assert "Always sign" in memory.text("Make the walrus release")


@pytest.fixture
def many(memory, monkeypatch):
    monkeypatch.setattr(bulk, "MANY_FILES", 2)
    monkeypatch.setattr(index, "INDEXED_AT_ONCE", 0)
    for number in range(5):
        memory.put(f"s{number}", ("walrus", f"tusks {number}, and the key sk-{'a1B2' * 8}"))
    memory.note("MEMORY.md", "The walrus is in.")
    time.sleep(0.02)
    return memory


def test_many_files_are_indexed_by_other_processes(many, monkeypatch):
    read_here, read = [], origins.read_origin
    monkeypatch.setattr(origins, "read_origin", lambda hub, origin: read_here.append(origin.path) or read(hub, origin))
    results = many.search("walrus")
    assert len(results) == 6
    assert all(path.endswith("MEMORY.md") for path in read_here)
    assert "a1B2" not in repr(results)


def test_what_other_processes_fail_to_index_is_made_up(many, monkeypatch):
    monkeypatch.setattr(parallel, "PYTHON", [sys.executable, "-c", "exit(1)"])
    assert len(many.search("walrus")) == 6


@pytest.mark.parametrize("code", [sqlite3.SQLITE_BUSY_SNAPSHOT, sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_CANTOPEN])
def test_a_passing_error_does_not_erase_the_index(memory, code):
    def fail(view):
        error = sqlite3.OperationalError("passing")
        error.sqlite_errorcode = code
        raise error

    memory.put("s", ("walrus", "tusks"))
    memory.settle()
    built = index.index_of(memory.hub)
    built.erase = None
    with pytest.raises(sqlite3.OperationalError):
        built.ask(origins.list_origins(memory.catalog, (), mask_secrets=True), fail, wait=True)


def test_the_pages_that_deleted_sessions_free_keep_no_sentence(memory):
    paths = [memory.put(f"s{n}", (f"Does walrus {n} have tusks?", f"Seal {n} has none. " * 20)) for n in range(80)]
    memory.settle()
    for path in paths:
        path.unlink()
    memory.settle()
    (stored := index.index_of(memory.hub)).close()
    assert b" have tusks?" not in stored.path.read_bytes()


def test_an_index_from_another_release_of_the_stemmer_is_rebuilt(server):
    other = """
import Stemmer
Stemmer.version = lambda: "0"
Stemmer.Stemmer = lambda *_: type("Other", (), {"stemWord": staticmethod(lambda word: word[::-1])})
from memorydash.__main__ import main
main()"""
    project = server.project().with_hub()
    project.log().turn("Does the walrus have tusks?", "It does.")
    run(sys.executable, "-c", other, "import", project.path, env=server.env)
    assert "have tusks" in run(server.program, "search", "walrus", env=server.env, cwd=project.path)
