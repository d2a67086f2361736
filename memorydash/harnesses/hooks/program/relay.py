"""An MCP server on standard input and output, which passes each tool call to memorydash's `/mcp`.

It finds the server anew for every call, so a restart with another token and port goes unnoticed. The opening
exchange is answered here, since a client that cannot list the tools at its start goes without them for good.
"""

import os
import sys
import threading
import time
from urllib.parse import urlencode

from .hook import SESSION
from .quick_json import Json, dumps, loads, read
from .server import reach

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
LONGEST_START, LONGEST_CALL = 10, 300  # seconds
PARSE_ERROR, NO_SUCH_METHOD, INVALID_PARAMS = -32700, -32601, -32602
_writing = threading.Lock()


def main(manifest_path: str) -> None:
    relay(read(manifest_path), os.getcwd())


def relay(manifest: Json, folder: str) -> None:
    """Until the client closes its end. `folder` is the workspace of a call that names no session."""
    for line in filter(bytes.strip, sys.stdin.buffer):
        try:
            message = loads(line)
        except ValueError as error:
            _reply(None, _error(PARSE_ERROR, str(error)))
            continue
        if "id" in message and "method" in message:
            threading.Thread(target=_answer, args=[manifest, folder, message]).start()


def _answer(manifest: Json, folder: str, message: Json) -> None:
    answer = _error(NO_SUCH_METHOD, "There is no such method.")
    match {"params": {}, **message}:
        case {"method": "initialize", "params": {"protocolVersion": asked}}:
            version = asked if asked in VERSIONS else VERSIONS[0]
            about = {"name": "memorydash", "version": manifest["version"]}
            answer = {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
        case {"method": "ping"}:
            answer = {"result": {}}
        case {"method": "tools/list"}:
            answer = {"result": {"tools": manifest["tools"]}}
        case {"method": "tools/call", "params": dict(params)}:
            answer = _call(manifest, _take_caller(manifest, folder, params), message)
        case {"method": "initialize" | "tools/call"}:
            answer = _error(INVALID_PARAMS, "Its `params` are missing or wrong.")
    _reply(message["id"], answer)


def _take_caller(manifest: Json, folder: str, params: Json) -> Json:
    caller = {"cwd": folder, "hub": os.environ.get("MH_HUB", "")}
    caller |= {key: manifest[key] for key in ("harness", "home") if key in manifest}
    match manifest.get("harness"), params:
        case "claude", {"arguments": dict(arguments)} if SESSION in arguments:
            return caller | {"session_id": arguments.pop(SESSION)}
        case "codex", {"_meta": {"threadId": str(thread)}}:
            return caller | {"session_id": thread}
    return caller


def _call(manifest: Json, caller: Json, message: Json) -> Json:
    try:
        server = reach(manifest, time.monotonic() + LONGEST_START)
        answer = server.call(f"/mcp?{urlencode(caller)}", message, time.monotonic() + LONGEST_CALL)
    except (OSError, ValueError) as error:
        answer = {"error": f"memorydash cannot be reached: {error}. Tell the user to run `memorydash doctor`."}
    if "jsonrpc" in answer:
        return answer
    return {"result": {"content": [{"type": "text", "text": answer.get("error", "")}], "isError": True}}


def _error(code: int, text: str) -> Json:
    return {"error": {"code": code, "message": text}}


def _reply(request_id: object, answer: Json) -> None:
    with _writing:
        sys.stdout.buffer.write(dumps({"jsonrpc": "2.0", **answer, "id": request_id}) + b"\n")
        sys.stdout.buffer.flush()
