"""serve, open, stop and doctor, as a person runs them."""

import json
import socket
import stat
from urllib.parse import urlsplit

import psutil

from memorydash.server.run import USUAL_PORT, _listen
from tests.support.server import is_gone


def test_one_server_per_state_folder_with_private_files(server):
    assert stat.S_IMODE(server.state.stat().st_mode) == 0o700
    assert stat.S_IMODE((server.state / "server.json").stat().st_mode) == 0o600
    assert (sorted(server.address), server.address["pid"]) == (["pid", "token", "url"], server.process.pid)
    assert [c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"] == [
        "127.0.0.1"
    ]

    server.env["HTTP_PROXY"] = server.env["http_proxy"] = f"http://127.0.0.1:{server.port}/not-a-proxy"
    for link in (
        server.first_link,
        server.command("--no-browser").split()[-1],
        server.command("open", "--print").strip(),
    ):
        assert link.startswith(server.address["url"])
        path = "?".join(urlsplit(link)[2:4])
        assert [server.request("GET", path, headers={})[0] for _ in range(2)] == [302, 403]
        assert link.rpartition("=")[2] not in server.errors


def test_stop_ends_the_server_and_its_maps(server):
    server.project().with_hub().start("s1")
    server.request("GET", "/sessions/s1/map/")
    [child] = server.maps()
    assert server.command("stop") == "Stopped.\n"
    assert server.process.wait(5) == 0
    assert is_gone(child.pid)
    assert not (server.state / "server.json").exists()
    assert "not running" in server.command("stop")


def test_stop_does_not_trust_a_stale_pid(server):
    server.kill()
    bystander = psutil.Process().pid
    (server.state / "server.json").write_text(json.dumps(server.address | {"pid": bystander}))
    assert "not running" in server.command("stop")
    assert server.start().address["pid"] == server.process.pid


def test_a_taken_port_is_named_or_if_it_is_the_usual_one_avoided(stopped_server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in stopped_server.attempt("serve", "--port", port).stderr
        monkeypatch.setattr("memorydash.server.run.USUAL_PORT", port)
        with _listen(None) as listener:
            assert listener.getsockname()[1] not in (port, USUAL_PORT)


def test_an_unknown_command_lists_the_known_ones(stopped_server):
    done = stopped_server.attempt("sevre")
    assert done.returncode == 1
    assert "  doctor " in done.stderr


def test_doctor_names_each_problem_with_its_remedy_and_then_passes(stopped_server):
    server = stopped_server.start()
    project = server.project().with_hub()
    project.start()
    server.close()
    server.home.mkdir()
    server.state.chmod(0o755)
    (project.hub / "links.toml").write_text("links = [[")
    done = server.attempt("doctor")
    assert done.returncode == 1
    assert all(text in done.stdout for text in ("memorydash connect", "chmod 700", "links.toml", "hook answered"))

    (project.hub / "links.toml").unlink()
    server.command("connect")
    assert {line.split()[0] for line in server.command("doctor").splitlines()} == {"ok"}
    assert not (server.state / "server.json").exists()
    (server.home / "memorydash-plugin/index.mjs").write_text("old")
    assert "out of date" in server.attempt("doctor").stdout
