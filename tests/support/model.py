"""A scripted model on loopback, speaking both of the harness's wire protocols."""

import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = ""
    tool: str = ""
    arguments: dict = field(default_factory=dict)
    before_end: object = None  # called while the answer is still streaming


class Model(ThreadingHTTPServer):
    """Gives the scripted replies in order, and then "Noted." to everything."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.title = "Scripted title"
        self.requests = defaultdict(list)  # by session
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def will(self, *replies):
        self.script += [Reply(reply) if isinstance(reply, str) else reply for reply in replies]

    def sent(self, session, request=-1):
        """All the text of one request's conversation, in order."""
        messages = [message for message in self.requests[session][request]["messages"] if message["role"] != "system"]
        return "\n".join(texts_in(messages))

    def handle_error(self, request, client_address):
        pass  # the harness hangs up when a turn is cancelled

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, dict):
        yield from texts_in(value.get("text") or value.get("content") or value.get("output"))


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.endswith(("/messages", "/completions")):
            self.send_error(404)
            return
        body, model = json.loads(data), self.server
        if self.headers.get("x-deepseek-harness-compact"):
            reply = Reply("COMPACTION-SUMMARY")
        elif not body.get("tools"):
            reply = Reply(model.title)
        else:
            model.requests[self.headers["x-deepseek-harness-session-id"]].append(body)
            reply = model.script.pop(0) if model.script else Reply("Noted.")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        call = f"call_{sum(map(len, model.requests.values()))}"
        (self._anthropic if self.path.endswith("/messages") else self._openai)(reply, call, len(data) // 4)

    def _send(self, data, event=""):
        self.wfile.write(f"{event and f'event: {event}\n'}data: {data}\n\n".encode())

    def _anthropic(self, reply, call, tokens):
        def send(kind, **fields):
            self._send(json.dumps({"type": kind, **fields}), kind)

        usage = {"input_tokens": tokens - 100, "cache_read_input_tokens": 100, "output_tokens": 10}
        send("message_start", message={"usage": usage})
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})] if reply.text else []
        if reply.tool:
            arguments = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
            blocks.append(({"type": "tool_use", "id": call, "name": reply.tool, "input": {}}, arguments))
        for index, (block, delta) in enumerate(blocks):
            send("content_block_start", index=index, content_block=block)
            send("content_block_delta", index=index, delta=delta)
            if reply.before_end and not index:
                reply.before_end()
            send("content_block_stop", index=index)
        send("message_delta", delta={"stop_reason": "tool_use" if reply.tool else "end_turn"}, usage=usage)
        send("message_stop")

    def _openai(self, reply, call, tokens):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        calls = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
        self._send(json.dumps({"choices": [{"delta": {"content": reply.text, **(calls if reply.tool else {})}}]}))
        if reply.before_end:
            reply.before_end()
        usage = {"prompt_tokens": tokens, "prompt_cache_hit_tokens": 100, "completion_tokens": 10}
        self._send(
            json.dumps(
                {"choices": [{"delta": {}, "finish_reason": "tool_calls" if reply.tool else "stop"}], "usage": usage}
            )
        )
        self._send("[DONE]")
