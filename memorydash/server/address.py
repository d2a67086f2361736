"""server.json, and talking to the server that it names."""

import hashlib
import hmac
import http.client
import json
import os
import secrets
import time
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock
from django.conf import settings
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import write_atomically

PATIENCE = 15


@dataclass(frozen=True)
class Address:
    url: str
    token: str
    pid: int

    def proof(self, role: str, nonce: str) -> str:
        """Shows that one knows the token without giving it away."""
        return hmac.new(
            self.token.encode(), f"{role} {nonce} {self.url}".encode(errors="replace"), "sha256"
        ).hexdigest()

    def call(self, path: str, body: dict[str, object], timeout: float = 30) -> dict[str, Any]:
        status, answer = self._post(path, body, {"Authorization": f"Bearer {self.token}"}, timeout)
        if status != 200:
            raise Refusal(answer.get("error", f"HTTP {status}"), status)
        return answer

    def greet(self) -> dict[str, Any] | None:
        """The server's greeting, if it is the one that wrote this address."""
        nonce = secrets.token_hex(16)
        with suppress(OSError, ValueError, AttributeError, http.client.HTTPException):
            answer = self._post("/hooks/hello", {"nonce": nonce, "proof": self.proof("client", nonce)}, {}, 2)[1]
            if answer.get("proof") == self.proof("server", nonce):
                return answer
        return None

    def _post(self, path: str, body: object, headers: dict[str, str], timeout: float) -> tuple[int, dict[str, Any]]:
        # http.client, since it heeds no proxy setting.
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=timeout)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            return response.status, json.loads(response.read())


def address_file() -> Path:
    return Path(settings.STATE_DIR, "server.json")


def read_address() -> Address | None:
    try:
        return Address(**json.loads(address_file().read_bytes()))
    except OSError, ValueError, TypeError:
        return None


def write_address(address: Address) -> None:
    write_atomically(address_file(), json.dumps(asdict(address)).encode(), mode=0o600)


def server_lock() -> filelock.BaseFileLock:
    """Held by the server for as long as it lives."""
    return filelock.FileLock(settings.STATE_DIR / "server.lock", blocking=False, thread_local=False)


def is_running() -> bool:
    try:
        if settings.STATE_DIR.is_dir():
            with server_lock():
                pass
    except filelock.Timeout:
        return True
    return False


def find_server() -> tuple[Address, str] | None:
    """The running server and its build. Waits for one that is starting or restarting."""
    give_up = time.monotonic() + PATIENCE
    while is_running():
        if (address := read_address()) and (greeting := address.greet()):
            return address, greeting["build"]
        if time.monotonic() > give_up:
            raise Refusal(_("memorydash is running but does not answer. Run `memorydash stop`."), 503)
        time.sleep(0.02)
    return None


def build_on_disk() -> str:
    """Changes when memorydash is upgraded, or is another copy."""
    files = []
    for folder, subfolders, names in os.walk(settings.PACKAGE_DIR):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        files += [(folder, name, os.stat(f"{folder}/{name}").st_mtime_ns) for name in names]
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:16]
