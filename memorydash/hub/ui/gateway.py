"""Stands between the browser and `mh ui`. It knows only mh's HTTP interface, so any mh can be behind it."""

import http.client
import json
import secrets
import socket
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from filelock import Timeout
from memoryhub.checkpoint import checkpoints_dir, list_checkpoints
from memoryhub.hub import MhError
from memoryhub.server import MAX_BODY

from memorydash.hub.lock import hub_lock
from memorydash.hub.ui import fingerprints
from memorydash.hub.ui.staleness import Json, Stale, checked, find_session
from memorydash.hub.ui.watch import Watch

LOCK_PATIENCE = 60
SCRIPTS = {b"</head>": Path(__file__).with_name("storage.js"), b"</body>": Path(__file__).with_name("follow.js")}


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})

    @classmethod
    def error(cls, status: int, message: str) -> Self:
        return cls(status, json.dumps({"error": message}).encode())

    def saying(self, data: Json) -> Self:
        return replace(self, body=json.dumps(data).encode())


class Gateway(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, mh_port: int, hub: Path, token: str) -> None:
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.mh_port, self.hub, self.token, self.watch = mh_port, hub, token, Watch()


class Handler(BaseHTTPRequestHandler):
    server: Gateway

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        self.route, self.query = url.path, dict(parse_qsl(url.query))
        # If mh or the browser hangs up, so do we. A traceback would bury mh's own error.
        with suppress(ConnectionError):
            self._send(self._answer())

    do_POST = do_GET

    def _send(self, answer: Answer) -> None:
        self.send_response_only(answer.status)
        for name, value in (answer.headers | {"Content-Length": str(len(answer.body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    def _answer(self) -> Answer:
        token = self.headers.get("X-Mh-Token") or self.query.get("t", "")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            return Answer.error(403, "bad or missing token")
        readers = {"/": self._page, "/api/map": self._map, "/api/session": self._session, "/api/live": self._poll}
        try:
            return self._write() if self.command == "POST" else readers.get(self.route, self._ask_mh)()
        except Stale as stale:
            return Answer.error(409, str(stale))
        except Timeout:
            return Answer.error(503, "The hub is busy with a save, so nothing was done. Try again.")
        except (MhError, ValueError, LookupError, TypeError, AttributeError) as error:
            return Answer.error(400, f"This request cannot be carried out: {error}")

    def _ask_mh(self, body: bytes | None = None) -> Answer:
        headers = {name: self.headers.get(name, "") for name in ("Host", "X-Mh-Token")}
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.mh_port)) as connection:
            connection.request(self.command, f"{self.route}?{urlencode(self.query)}", body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.read(), dict(response.getheaders()))

    def _write(self) -> Answer:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY:
            return Answer.error(413, "This text is too long for the map. Edit the file instead.")
        write: Any = json.loads(self.rfile.read(length) or b"{}")
        # mh takes no lock, so an edit in the map and a save could each undo the other.
        with hub_lock(self.server.hub, LOCK_PATIENCE):
            # A browser always sends Origin. Any other program has no page that could be stale.
            if "Origin" in self.headers:
                write = checked(self.server.hub, self.route, write)
            return self._ask_mh(json.dumps(write, ensure_ascii=False).encode())

    def _page(self) -> Answer:
        answer = self._ask_mh()
        for end, script in SCRIPTS.items():
            answer = replace(
                answer, body=answer.body.replace(end, b"<script>\n%s</script>\n%s" % (script.read_bytes(), end))
            )
        return answer

    def _map(self) -> Answer:
        # We look before mh does. A change between the two then makes the page count as stale, never as fresh.
        changes, checkpoints = self.server.watch.count_changes(), list_checkpoints(self.server.hub)
        self.server.watch.add(checkpoints_dir(self.server.hub), *(checkpoint.path for checkpoint in checkpoints))
        sessions = fingerprints.of_sessions(checkpoints)
        if (answer := self._ask_mh()).status != 200:
            return answer
        data = json.loads(answer.body)
        for checkpoint in data["checkpoints"]:
            checkpoint["seen"] = fingerprints.of_checkpoint(checkpoint["slug"], sessions)
            for session in checkpoint["sessions"]:
                session["seen"] = sessions.get(checkpoint["slug"], {}).get(session["file"])
        return answer.saying(_with_changes(data, changes))

    def _session(self) -> Answer:
        path = find_session(list_checkpoints(self.server.hub), self.query["ckpt"], self.query["file"])
        self.server.watch.add(path)
        self.query["file"] = path.name
        if (answer := self._ask_mh()).status != 200:
            return answer
        data = json.loads(answer.body)
        chain = fingerprints.of_exchanges((exchange["user"], exchange["agent"]) for exchange in data["exchanges"])
        for exchange, fingerprint in zip(data["exchanges"], chain, strict=True):
            exchange["seen"] = fingerprint
        return answer.saying(data)

    def _poll(self) -> Answer:
        if (answer := self._ask_mh()).status != 200:
            return answer
        return answer.saying(_with_changes(json.loads(answer.body), self.server.watch.count_changes()))


def _with_changes(data: Json, changes: int) -> Json:
    """mh's page reads the map again when a poll's `hub_rev` differs from the map's."""
    return data | {"hub_rev": f"{data['hub_rev']}:{changes}"}
