"""The hooks, and the /mh-save command."""

import secrets
from typing import Any

from django.urls import reverse

from memorydash.api.caller import parse_caller
from memorydash.errors import Refusal
from memorydash.giving.start import start_session
from memorydash.harnesses.dsh.fields import Field, checked
from memorydash.harnesses.dsh.tools import LONGEST_NAME
from memorydash.saving.catch_up import end_turn
from memorydash.saving.save import By, save
from memorydash.server.access import links
from memorydash.server.address import build_on_disk
from memorydash.server.connections import open_tab
from memorydash.server.life import life

type Body = dict[str, Any]

START = (
    Field("prompt", "string"),
    Field("reason", "string", choices=("startup", "compact", "resume")),
    Field("subagent", "boolean"),
    Field("budget", "integer"),
)


def session_start(body: Body) -> Body:
    memory = start_session(parse_caller(body), **checked(body, START))
    sources = [{"kind": source.kind, "label": source.label, "tokens": source.tokens} for source in memory.sources]
    return {"text": memory.text, "tokens": memory.tokens, "sources": sources, "notices": memory.notices}


def turn_end(body: Body) -> Body:
    outcome = end_turn(parse_caller(body))
    saved = outcome.saved
    return {
        "saved": saved is not None,
        "checkpoint": saved and saved.checkpoint.name,
        "file": saved and saved.file,
        "reason": str(outcome),
        "masked": outcome.masked,
    }


def save_command(body: Body) -> Body:
    named = checked(body, [Field("checkpoint", "string", high=LONGEST_NAME)])
    return {"text": str(save(parse_caller(body), By.PERSON, **named))}


def tab(body: Body) -> Body:
    caller = parse_caller(body)
    host = open_tab(caller, **checked(body, [Field("origin", "string", required=True)]))
    return {"url": links.issue(reverse("session", args=[caller.session_id]), host)}


def link(_body: Body) -> Body:
    return {"url": links.issue()}


def hello(body: Body) -> Body:
    nonce, given = (value if isinstance(value := body.get(key), str) else "" for key in ("nonce", "proof"))
    if not secrets.compare_digest(given.encode(errors="replace"), life.address.proof("client", nonce).encode()):
        raise Refusal("The proof is wrong. Read server.json again.", 401)
    if life.build and life.build != build_on_disk():
        life.end(restart=True)
    if life.ending.is_set():
        raise Refusal("memorydash is restarting. Try again in a moment.", 503)
    return {"proof": life.address.proof("server", nonce), "build": life.build}
