"""Sync over real SSH and HTTP, and the addresses that people type."""

import logging
from pathlib import Path
from urllib.parse import quote

import pytest

from memorydash.errors import Refusal
from memorydash.hub.address import checked_address, shown_address, without_password
from tests.support.git import files_of
from tests.support.project import pairs
from tests.support.remotes import HttpServer, password_protected, ssh_server  # noqa: F401
from tests.support.team import bare_remote, first_member, new_member, published, second_member, settle  # noqa: F401

PASSWORD = quote(HttpServer.PASSWORD, safe="")


@pytest.fixture
def ssh(tmp_path):
    with ssh_server(tmp_path / "ssh") as server:
        yield server


def share_both_ways(member, address):
    ann = member("ann").create_hub().talk("a", 1)
    ann.press("sync/run", address=address)
    ann.sync()
    settle(member("bob").join(address).talk("b", 2), ann)
    assert ann.turns("b") == pairs(2)


def test_two_people_share_over_ssh(member, remote, ssh, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", ssh.client())
    share_both_ways(member, ssh.address(remote))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"key": "wrong"}, "refused your SSH key"),
        ({"host_key": "wrong"}, "its key has changed"),
        ({"host_key": None}, "SSH does not know the host"),
    ],
)
def test_a_failure_over_ssh_names_its_remedy(member, remote, ssh, monkeypatch, keys, said):
    monkeypatch.setenv("GIT_SSH_COMMAND", ssh.client(**keys))
    assert said in member("ann").create_hub(ssh.address(remote)).talk("a", 1).try_sync()
    assert published(remote) == ""


def test_two_people_share_over_http_with_the_password_in_the_address(member, http):
    share_both_ways(member, http.address(f"ann:{PASSWORD}"))


def test_a_credential_helper_may_take_longer_than_any_other_program(member, http, configure):
    ann = member("ann").create_hub(http.address()).talk("a", 1)
    answer = f"echo username=ann; echo password={http.PASSWORD}"
    ann.git("config", "credential.helper", f'!f() {{ test "$1" = get && sleep 3; {answer}; }}; f')
    configure(child_timeout=2)
    ann.sync()
    assert "q1" in published(http.repository)


@pytest.mark.parametrize(
    ("login", "said"),
    [
        ("", "wants a name and a password"),
        ("ann:wr0ng-guess", "refused the name or the password"),
        ("wr0ng-guess", "wants a name and a password"),
        (f"reader:{PASSWORD}", "does not allow you this"),
    ],
)
def test_a_failure_over_http_names_its_remedy_but_no_password(member, remote, http, caplog, login, said):
    caplog.set_level(logging.DEBUG)
    ann = member("ann").create_hub(http.address(login)).talk("a", 1)
    before = files_of(ann.hub), ann.git("rev-parse", "HEAD")
    shown = ann.try_sync() + ann.browser.get(f"{ann.tab}/sync/").text + caplog.text
    assert said in shown
    assert [word for word in ("wr0ng", "tr0ub4dor", "fatal:") if word in shown] == []
    assert (files_of(ann.hub), ann.git("rev-parse", "HEAD"), published(remote)) == (*before, "")


def test_someone_who_may_only_read_can_join_and_follow(ann, member, http):
    bob = member("bob").join(http.address(f"reader:{PASSWORD}"))
    ann.talk("a", 4).sync()
    assert bob.sync().turns("a") == pairs(1, 2, 3, 4)


@pytest.mark.parametrize(
    "address",
    [
        *("", "-x", "--upload-pack=touch ran", "ext::touch ran", "EXT::sh -c x", "fd::0", "helper://host/x"),
        *("ssh://-oProxyCommand=x/y", "ssh://-o@host/y", "git@-host:x", "host:-x", "a\nb", "a\0b"),
        *("https://ann:se@cret@host/x", "https://ann:se/cret@host/x", "ann:secret@host:x"),
    ],
)
def test_what_is_no_address_is_refused_without_being_repeated(address):
    with pytest.raises(Refusal, match="not a git remote's address") as refusal:
        checked_address(address, Path("/shop"))
    assert "cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "address", ["git@host:team/x.git", "host:/srv/x", "ssh://git@[::1]:22/~/x", "https://a:b%40@host/x", "file:///a b"]
)
def test_an_address_is_stored_as_typed(address):
    assert checked_address(address, Path("/shop")) == address


def test_a_path_is_taken_from_the_folder():
    assert checked_address("../my hub.git", Path("/code/shop")) == "/code/my hub.git"


@pytest.mark.parametrize(
    "address",
    [
        *("https://ann:secret@host/x", "https://secret@host/x", "ssh://ann:secret@host/x", "https://host/x?t=secret"),
        *("https://ann:very@secret@host/x", "https://ann:very/secret@host/x", "https://a:secret@host/x?t=secret2"),
    ],
)
def test_a_password_is_hidden_wherever_it_is_in_an_address(address):
    assert "secret" not in shown_address(address) + without_password(f"cannot reach '{address}': secret", address)
    assert "host/x" in shown_address(address)


def test_a_command_that_git_was_given_as_the_remote_is_not_run(member, tmp_path):
    ann = member("ann").create_hub(f"ext::touch {tmp_path}/ran")
    ann.git("config", "protocol.ext.allow", "always")
    assert "cannot be reached" in ann.try_sync()
    assert not (tmp_path / "ran").exists()
