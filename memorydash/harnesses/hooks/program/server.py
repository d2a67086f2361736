"""Finds the memorydash server, starts it when none runs, and calls it."""

import _socket
import posix
import time
lazy import os
lazy from subprocess import DEVNULL, Popen

from .quick_json import Json, dumps, loads, read

try:
    from _sha2 import sha256  # type: ignore[import-not-found]
except ImportError:  # some builds have only OpenSSL's, which takes 1.5 ms to load
    from hashlib import sha256

POLL = 0.015
LONGEST_GREETING = 1.5


class Server:
    """One that has proved itself. Deadlines are by `time.monotonic`, and all trouble is an OSError or a ValueError."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self._token = url, token

    def call(self, path: str, body: Json, deadline: float) -> Json:
        return self._post(path, body, deadline, f"Authorization: Bearer {self._token}\r\n")

    def proves_itself(self, deadline: float, *, any_build: bool) -> bool:
        nonce = posix.urandom(16).hex()

        def proof(role: str) -> str:
            return hmac_sha256(self._token.encode(), f"{role} {nonce} {self.url}".encode())

        greeting = {"nonce": nonce, "proof": proof("client"), "any_build": any_build}
        return self._post("/hooks/hello", greeting, deadline).get("proof") == proof("server")

    def _post(self, path: str, body: Json, deadline: float, headers: str = "") -> Json:
        host, data = self.url.removeprefix("http://"), dumps(body)
        headers += f"Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n"
        connection, chunks = _socket.socket(), []
        try:
            connection.settimeout(_time_left(deadline))
            # As bytes, since a host name in text would import the IDNA codec.
            connection.connect((b"127.0.0.1", int(host.rpartition(":")[2])))
            connection.sendall(f"POST {path} HTTP/1.0\r\n{headers}\r\n".encode() + data)
            while True:
                connection.settimeout(_time_left(deadline))
                chunks.append(connection.recv(1 << 16))
                if not chunks[-1]:
                    break
        finally:
            connection.close()
        return loads(b"".join(chunks).partition(b"\r\n\r\n")[2])


def reach(manifest: Json, deadline: float, *, any_build: bool = False) -> Server:
    """`any_build` spares the server from looking whether it was upgraded, which takes milliseconds."""
    child = None
    while not (server := _find(manifest["state"], deadline, any_build)):
        _time_left(deadline)
        # Status 0 means that another server won the race, and is about to answer.
        if not child or child.poll() == 0:
            child = _start(manifest["state"], manifest["serve"])
        elif child.returncode:
            raise OSError(f"it could not start; see {manifest['state']}/server.log")
        time.sleep(POLL)
    return server


def _find(state: str, deadline: float, any_build: bool) -> Server | None:
    """server.json may be stale and its port someone else's, so the server first proves that it knows the token."""
    try:
        address = read(f"{state}/server.json")
        posix.kill(address["pid"], 0)
        server = Server(address["url"], address["token"])
        deadline = min(deadline, time.monotonic() + LONGEST_GREETING)
        return server if server.proves_itself(deadline, any_build=any_build) else None
    except OSError, ValueError, KeyError, TypeError:
        return None


def _start(state: str, command: list[str]) -> Popen[bytes]:
    make_folder(state)
    with open(os.open(f"{state}/server.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
        env = {**os.environ, "MEMORYDASH_HOME": state}
        return Popen(command, cwd=state, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=log, start_new_session=True)


def make_folder(path: str) -> None:
    os.makedirs(path, 0o700, exist_ok=True)


def hmac_sha256(key: bytes, message: bytes) -> str:
    """RFC 2104. The `hmac` module would load OpenSSL."""
    key = (sha256(key).digest() if len(key) > 64 else key).ljust(64, b"\0")
    inner, outer = (bytes(byte ^ pad for byte in key) for pad in (0x36, 0x5C))
    return str(sha256(outer + sha256(inner + message).digest()).hexdigest())


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError("it did not answer in time")
    return left
