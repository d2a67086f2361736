"""A scripted model on loopback, speaking Claude Code's and Codex's wire protocols."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.model import texts_in


class Call(NamedTuple):
    """Of one of our tools."""

    tool: str
    arguments: dict
    tokens: int = 1200  # the request's size, as reported back; a large one brings on compaction


class AgentModel(ThreadingHTTPServer):
    """Gives the scripted replies in order, and then "Noted." to everything."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def sent(self, request=-1):
        """All the text of one request's conversation, in order."""
        body = self.requests[request]
        return "\n".join(texts_in(body.get("messages") or body["input"]))

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body, model = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        events = {"/v1/messages": _claude_events, "/v1/responses": _codex_events}.get(self.path.partition("?")[0])
        if not events:
            self.send_error(404)
            return
        model.requests.append(body)
        reply = model.script.pop(0) if model.script else "Noted."
        while callable(reply):  # something to do in the middle of a turn
            reply()
            reply = model.script.pop(0)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events(reply, f"{len(model.requests):04}", body):
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n".encode())


def _claude_events(reply, number, body):
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    usage = {"input_tokens": getattr(reply, "tokens", 1200), "output_tokens": 1}
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    if isinstance(reply, Call):
        name = f"mcp__plugin_memorydash_memory__{reply.tool}"
        block, stop = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    yield "message_start", {"message": message | {"usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}
    yield "message_stop", {}


def _codex_events(reply, number, _body):
    item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "phase": "final_answer"}
    item["content"] = [{"type": "output_text", "text": reply}]
    if isinstance(reply, Call):  # Codex's models call tools from JavaScript
        code = f"text(await tools.mcp__memorydash__{reply.tool}({json.dumps(reply.arguments)}))"
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec", "input": code}
    tokens = getattr(reply, "tokens", 1200)
    usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
    yield "response.created", {"response": {"id": f"resp_{number}"}}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": f"resp_{number}", "usage": usage}}
