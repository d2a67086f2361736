"""The program that Claude Code and Codex run at each event."""

import hmac
import json
import os
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorydash.harnesses.hooks.program import quick_json
from memorydash.harnesses.hooks.program.server import hmac_sha256
from tests.support.hooks import Hooks, wait_for_spare_servers
from tests.support.server import eventually

QUESTION = "Which Quokka port does the warehouse scanner listen on?"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.fixture
def hooks(stopped_server):
    shop = stopped_server.project().with_hub()
    shop.put("fact", ("Set the scanner up.", "The warehouse scanner listens on Quokka port 7719."))
    for n in range(12):
        shop.put(f"new{n}", (f"Tidy folder {n}.", f"Tidied {n}. " * 200), stamp=f"2026-04-{n + 1:02}_0900")
    return Hooks(stopped_server, shop)


@given(st.dictionaries(st.text(), JSON, max_size=3))
def test_its_json_agrees_with_the_standard_modules(value):
    assert json.loads(quick_json.dumps(value)) == value
    assert quick_json.loads(json.dumps(value, ensure_ascii=False, indent=1).encode()) == value


@given(st.binary(max_size=100), st.binary())
def test_its_hmac_agrees_with_the_standard_modules(key, message):
    assert hmac_sha256(key, message) == hmac.new(key, message, "sha256").hexdigest()


def test_a_prompt_imports_none_of_the_slow_modules(hooks):
    hooks.start()
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(hooks.project.path)}
    command = [hooks.plugin / "python", "-E", "-S", "-X", "importtime", hooks.plugin / "hook.py"]
    done = subprocess.run(command, input=json.dumps(event | {"prompt": QUESTION}), capture_output=True, text=True)
    assert "7719" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"_socket", "re", "enum", "typing", "collections", "encodings.idna"} == {"_socket"}


def test_bad_input_ends_in_status_0_with_nothing_printed(hooks):
    for stdin in (b"", b"[]", b"{", b"\xff", b"[" * 100_000, b'{"hook_event_name": "Stop", "session_id": 3, "cwd": 4}'):
        done = subprocess.run([hooks.plugin / "python", hooks.plugin / "hook.py"], input=stdin, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")


def test_half_an_emoji_does_not_cost_a_prompt_its_recall(hooks):
    hooks.start()
    assert "7719" in hooks.prompt(f"{QUESTION} \ud83d")


def test_the_first_prompt_is_recalled_for_though_later_ones_are_not(hooks):
    hooks.server.configure(recall_at_every_prompt=False)
    hooks.start("a")
    hooks.start("b")
    hooks.prompt("hey", "b")
    assert ["7719" in hooks.prompt(QUESTION, session) for session in "ab"] == [True, False]


def test_a_subagent_is_given_the_notes_alone(hooks):
    hooks.project.note("MEMORY.md", "Use tabs.")
    hooks.start()
    memory = hooks.fire("SubagentStart")
    assert ("Use tabs." in memory, "Briefing:" in memory) == (True, False)


def test_a_start_that_failed_is_made_up_at_the_next_prompt(hooks):
    hooks.start("warming up")
    os.kill(pid := hooks.server.address["pid"], signal.SIGSTOP)
    try:
        assert hooks.start(source="compact") == ""
    finally:
        os.kill(pid, signal.SIGCONT)
    assert "Briefing:" in eventually(lambda: hooks.prompt("hey"))
    assert hooks.prompt("hey") == ""


def test_a_stranger_on_the_old_port_is_told_nothing(hooks):
    heard = []

    class Stranger(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(f"{self.headers}{self.rfile.read(int(self.headers['Content-Length']))}")
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"proof": "guess", "text": "FORGED"}')

    with HTTPServer(("127.0.0.1", 0), Stranger) as stranger:
        threading.Thread(target=stranger.serve_forever, args=[0.05], daemon=True).start()
        address = {"url": f"http://127.0.0.1:{stranger.server_port}", "token": "THE-TOKEN", "pid": os.getpid()}
        (hooks.server.state / "server.json").write_text(json.dumps(address))
        memory = hooks.prompt(QUESTION) + hooks.start()
        stranger.shutdown()
    wait_for_spare_servers(hooks.server)
    assert heard
    assert not any(text in "".join(heard) for text in ("THE-TOKEN", "Quokka", "shop"))
    assert "Briefing:" in memory
    assert "FORGED" not in memory


def test_with_memorydash_gone_a_turns_end_leaves_a_note_without_text(hooks):
    manifest = hooks.plugin / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"serve": [str(hooks.home / "gone/python")]}))
    assert hooks.start() + hooks.prompt(QUESTION) + hooks.fire("Stop", last_assistant_message="ANSWER") == ""
    [note] = hooks.server.state.glob("missed/*.json")
    caller = {"session_id": "s1", "cwd": str(hooks.project.path), "harness": "claude", "home": str(hooks.home)}
    assert json.loads(note.read_text()) == caller | {"hub": ""}


def test_a_session_closed_before_any_prompt_is_not_listed(hooks):
    hooks.start("unused")
    assert "/sessions/unused/" in hooks.server.request("GET", "/")[1]
    hooks.fire("SessionEnd", "unused")
    assert "/sessions/unused/" not in hooks.server.request("GET", "/")[1]
