"""A corrupt database is set aside and rebuilt."""

import sqlite3
from contextlib import closing, suppress
from http.client import HTTPException

import pytest

from tests.support.project import pairs
from tests.support.server import eventually, is_gone

NAME = "memorydash.sqlite3"


def with_junk(path):
    path.write_bytes(b"junk" * 999)


def with_a_bad_page(path, table="memorydash_receipt"):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"junk" * 1024)


DAMAGE = {"junk": with_junk, "bad page": with_a_bad_page, "emptied": lambda path: path.write_bytes(b"")}


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.chat = shop.log().chat(1)
    shop.save()
    return shop


def damage_while_stopped(server, damage=with_junk):
    server.close()
    with closing(sqlite3.connect(server.state / NAME)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damage(server.state / NAME)


@pytest.mark.parametrize("kind", DAMAGE)
def test_the_server_starts_with_a_notice_that_names_the_copy(server, shop, kind):
    damage_while_stopped(server, DAMAGE[kind])
    damaged = (server.state / NAME).read_bytes()
    server.start()
    [copy] = server.state.glob(f"damaged/*/{NAME}")
    assert copy.read_bytes() == damaged
    assert f"The damaged one is in {copy.parent}" in server.request("GET", "/health/")[1]


def test_a_pause_holds(server, shop):
    server.press("/workspaces/1/pause/", paused="yes")
    shop.chat.chat(2)
    damage_while_stopped(server)
    (server.state / "settings.spare.json").write_text("{")
    server.start()
    shop.chat.chat(3)
    assert not shop.save()["saved"]
    server.press("/workspaces/1/pause/", paused="no")
    shop.chat.chat(4)
    shop.save()
    assert shop.turns() == pairs(1, 4)


def test_the_settings_hold(server, shop):
    server.configure(save_every_turn=False)
    damage_while_stopped(server)
    server.start()
    shop.chat.chat(2)
    assert "saving after every turn is off" in str(shop.save())


def test_the_rows_that_can_be_read_are_kept(server, shop):
    damage_while_stopped(server, with_a_bad_page)
    assert ">q1<" in server.start().request("GET", "/")[1]


def test_a_running_server_that_meets_damage_rebuilds(server, shop):
    with_a_bad_page(server.state / NAME, "memorydash_session")
    with closing(sqlite3.connect(server.state / NAME)) as db, db:  # so that the server drops its cached pages
        db.execute("INSERT INTO memorydash_connection (harness, home) VALUES ('dsh', '/nowhere')")
    status, text = server.request("GET", "/")
    assert (status, "being rebuilt" in text) == (503, True)

    def home():
        with suppress(OSError, HTTPException):
            return server.request("GET", "/")[0]

    eventually(lambda: home() == 200)
    assert server.command("stop") == "Stopped.\n"
    assert server.process.wait() == 0


def test_a_command_stops_the_server_before_it_rebuilds(server, shop):
    with_a_bad_page(server.state / NAME, "django_admin_log")
    assert "has been rebuilt" in server.attempt("doctor").stdout
    assert is_gone(server.process.pid)
    server.process.wait()


def test_a_locked_database_is_not_set_aside(server, shop):
    server.close()
    with closing(sqlite3.connect(server.state / NAME)) as db:
        db.execute("PRAGMA locking_mode=EXCLUSIVE")
        db.execute("BEGIN EXCLUSIVE")
        assert "locked" in server.attempt("connect").stderr
    assert not (server.state / "damaged").exists()


def test_forgetting_names_the_copy(server, shop):
    damage_while_stopped(server)
    server.folder = shop.path
    assert f"damaged copy in {server.state}/damaged/" in server.command("forget", "walrus", "--yes")


def test_deleting_the_copy_ends_the_notice(server, shop):
    damage_while_stopped(server)
    server.start().press("/health/delete-copies/")
    assert list(server.state.glob("damaged/*")) == []
    assert "rebuilt" not in server.request("GET", "/health/")[1]
