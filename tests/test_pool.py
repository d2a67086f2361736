"""The real mh ui, under a real server."""

import http.client
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.project import BIN
from tests.support.server import eventually, is_gone


def workspace(server, name="s1"):
    project = server.project(name).with_hub()
    project.start(name)
    return project


def open_map(server, name="s1", query=""):
    page = server.request("GET", f"/sessions/{name}/map/{query}")[1]
    found = re.search(r'<iframe src="http://127.0.0.1:(\d+)/\?t=([\w-]+)', page)
    return (int(found[1]), found[2]) if found else page


def ask(address, method, path, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", address[0])) as connection:
        connection.request(method, path, body and json.dumps(body), {"X-Mh-Token": address[1]})
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_one_map_per_hub_even_when_asked_at_once(server):
    workspace(server)
    assert server.maps() == []
    with ThreadPoolExecutor(8) as threads:
        [address] = set(threads.map(lambda _: open_map(server), range(8)))
    assert len(server.maps()) == 1
    assert '"main"' in ask(address, "GET", "/api/map")[1]
    assert ask((address[0], ""), "GET", "/api/map")[0] == 403


@pytest.mark.parametrize("env", [{}, {"MEMORYDASH_MH_BIN": str(BIN / "mh")}], ids=["bundled", "named"])
def test_no_map_outlives_a_killed_server(stopped_server, env):
    workspace(stopped_server.start(**env))
    for _ in range(3):
        open_map(stopped_server)
        [child] = stopped_server.maps()
        family = [child, *child.children()]
        assert len(family) == 1 + len(env)
        stopped_server.kill()
        eventually(lambda family=family: all(is_gone(process.pid) for process in family))
        stopped_server.start(**env)


def test_the_projects_own_modules_are_never_imported(stopped_server):
    project = stopped_server.project("s1").with_hub()
    for folder in (project.path, project.hub, stopped_server.folder):  # the last is the server's own
        for name in ("secrets.py", "typer.py"):
            (folder / name).write_text(f"open({str(project.path / 'imported')!r}, 'w')")
    stopped_server.start()
    project.start("s1")
    assert ask(open_map(stopped_server), "GET", "/api/map")[0] == 200
    assert not (project.path / "imported").exists()


def test_our_map_is_read_only_beside_the_users_own(server):
    project = workspace(server)
    project.mh("ui", "--detach", "--no-browser", "--port", "0")
    try:
        theirs = json.loads((project.hub / "ui.json").read_text())
        server.configure(map_read_only=True, map_budget=1234)
        ours = open_map(server)
        assert ask(ours, "POST", "/api/checkpoint/create", {"name": "x"})[0] == 403
        assert '"budget": 1234' in ask(ours, "GET", "/")[1]
        server.close()
        assert not is_gone(theirs["pid"])
    finally:
        project.mh("ui", "--stop")


def test_size_is_a_hard_cap_and_the_evicted_tab_offers_resume(server):
    for name in "abc":
        workspace(server, name)
    server.configure(pool_size=2)
    first = open_map(server, "a")
    open_map(server, "b")
    server.request("GET", "/sessions/a/map/attention/?tab=1&report=used")
    server.request("GET", "/sessions/b/pulse/?map=shown")
    open_map(server, "c")
    assert len(server.maps()) == 2
    assert "Resume" in open_map(server, "b", "?auto")
    assert open_map(server, "a", "?auto") == first
    assert ask(open_map(server, "b"), "GET", "/api/map")[0] == 200
    server.configure(pool_size=1)
    eventually(lambda: len(server.maps()) == 1)


def test_an_idle_map_stops_and_changed_settings_restart_one(server):
    workspace(server)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        open_map(server)
        server.configure(port_range=f"{port}-{port}")
        assert "Widen the port range" in open_map(server)
    assert open_map(server)[0] == port
    assert len(server.maps()) == 1
    server.configure(map_idle_time=1)
    eventually(lambda: not server.maps())


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "No such file"), ("echo no such option >&2; exit 2", "no such option"), ("exec sleep 600", "within 1 s")],
)
def test_an_mh_that_cannot_start_is_a_visible_error(stopped_server, script, cause):
    program = stopped_server.folder / "other-mh"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    workspace(stopped_server.start(MEMORYDASH_MH_BIN=str(program)))
    stopped_server.configure(child_timeout=1 if "sleep" in (script or "") else 20)
    page = open_map(stopped_server)
    assert all(text in page for text in (cause, "other-mh", "Retry"))
    assert stopped_server.maps() == []
