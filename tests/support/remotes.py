"""Git servers on loopback: OpenSSH with throwaway keys, and HTTP with a password."""

import base64
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.project import run
from tests.support.server import eventually


class SshServer:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ("host", "right", "wrong"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def address(self, repository):
        return f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}{repository}"

    def client(self, key="right", host_key="host"):
        """A command for GIT_SSH_COMMAND that reads none of this machine's settings, keys or known hosts."""
        known = self.folder / f"known-{host_key}"
        known.write_text(f"[127.0.0.1]:{self.port} {(self.folder / f'{host_key}.pub').read_text()}" if host_key else "")
        options = [f"UserKnownHostsFile={known}", "GlobalKnownHostsFile=/dev/null", "IdentityAgent=none"]
        options += ["IdentitiesOnly=yes", f"IdentityFile={self.folder / key}"]
        return shlex.join(["env", "SSH_ASKPASS_REQUIRE=never", "ssh", "-F", "/dev/null", *(f"-o{o}" for o in options)])


@contextmanager
def ssh_server(folder):
    if not (program := shutil.which("sshd") or shutil.which("/usr/sbin/sshd")):
        pytest.skip("This needs OpenSSH's sshd, on PATH or in /usr/sbin")
    server, log = SshServer(folder), folder / "log"
    settings = f"""
        ListenAddress 127.0.0.1:{server.port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/right.pub
        PidFile none
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        PermitUserRC no
        DisableForwarding yes
        SetEnv HOME={folder} GIT_CONFIG_NOSYSTEM=1
    """
    (folder / "config").write_text(settings)
    log.touch()
    with subprocess.Popen([program, "-D", "-f", folder / "config", "-E", log]) as process:
        try:
            eventually(lambda: "listening" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield server
        finally:
            process.terminate()


class HttpServer(ThreadingHTTPServer):
    """Git's own `http-backend`, behind a password. "reader" may only fetch."""

    PASSWORD = "tr0ub4dor@horse"

    def __init__(self, repository):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repository, self.asked, self.answering = repository, threading.Event(), threading.Event()
        self.answering.set()

    def address(self, login=""):
        return f"http://{login and f'{login}@'}127.0.0.1:{self.server_port}/hub.git"

    def handle_error(self, request, client_address):
        """A client that was stopped has hung up."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.answering.wait()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        name, _, password = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode().partition(":")
        if password != self.server.PASSWORD:
            return self.answer(401, ['WWW-Authenticate: Basic realm="hub"'])
        if name == "reader" and "receive-pack" in self.path:
            return self.answer(403, [])
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.removeprefix("/hub.git"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "REMOTE_USER": name,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=os.environ | request, capture_output=True)
        head, _, content = output.stdout.partition(b"\r\n\r\n")
        return self.answer(404 if b"Status: 404" in head else 200, head.decode().split("\r\n"), content)

    do_POST = do_GET

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for header in [*headers, f"Content-Length: {len(content)}"]:
            self.send_header(*header.split(": ", 1))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@contextmanager
def http_server(repository):
    with HttpServer(repository) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()


@pytest.fixture(name="http")
def password_protected(remote, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SSH_ASKPASS", raising=False)
    with http_server(remote) as server:
        yield server
