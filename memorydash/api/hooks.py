"""The hooks, the composer's commands and the tools. Each takes the request's JSON body."""

import secrets
from typing import Any, Literal

from django.http import JsonResponse
from django.urls import reverse
from pydantic import Field

from memorydash.errors import Refusal
from memorydash.giving.frame import Memory
from memorydash.giving.indexing import index_soon
from memorydash.giving.later import recall_for_prompt
from memorydash.giving.start import start_session
from memorydash.models import LARGEST_BUDGET
from memorydash.remembering.remember import remember
from memorydash.saving.catch_up import end_turn
from memorydash.saving.save import save
from memorydash.server.access import links
from memorydash.server.address import build_on_disk
from memorydash.server.framing import allow_framing
from memorydash.server.process import this_server
from memorydash.tools.registry import TOOLS
from memorydash.tools.tool import LONGEST_NAME
from memorydash.workspaces.caller import Caller
from memorydash.workspaces.records import record_if_unknown
from memorydash.workspaces.workspace import Actor

type Body = dict[str, Any]


class Prompt(Caller):
    prompt: str = ""
    window: int | None = Field(None, ge=0, le=LARGEST_BUDGET)


class SessionStart(Prompt):
    reason: Literal["startup", "compact", "resume"] = "startup"
    subagent: bool = False
    budget: int | None = Field(None, ge=0, le=LARGEST_BUDGET)


class SaveCommand(Caller):
    checkpoint: str | None = Field(None, max_length=LONGEST_NAME)


class RememberCommand(Caller):
    text: str
    everywhere: bool = False


class OpenTab(Caller):
    origin: str


class ToolCall(Caller):
    arguments: dict[str, Any] = {}


def session_start(body: Body) -> JsonResponse:
    call = SessionStart.parse(body)
    memory = start_session(
        call.session(), call.prompt, call.reason, subagent=call.subagent, budget=call.budget, window=call.window
    )
    return _given(memory)


def prompt(body: Body) -> JsonResponse:
    call = Prompt.parse(body)
    return _given(recall_for_prompt(call.session(), call.prompt, call.window))


def _given(memory: Memory) -> JsonResponse:
    sources = [{"kind": source.kind, "label": source.label, "tokens": source.tokens} for source in memory.sources]
    return JsonResponse({"text": memory.text, "tokens": memory.tokens, "sources": sources, "notices": memory.notices})


def turn_end(body: Body) -> JsonResponse:
    outcome = end_turn(session := Caller.parse(body).session())
    if outcome.changed:
        index_soon(session.workspace)
    saved = outcome.saved
    return JsonResponse(
        {
            "saved": saved is not None,
            "checkpoint": saved and saved.checkpoint.name,
            "file": saved and saved.file,
            "reason": str(outcome),
            "masked": outcome.masked,
        }
    )


def save_command(body: Body) -> JsonResponse:
    call = SaveCommand.parse(body)
    return JsonResponse({"text": str(save(call.session(), Actor.PERSON, checkpoint=call.checkpoint))})


def remember_command(body: Body) -> JsonResponse:
    call = RememberCommand.parse(body)
    session = call.session()
    remembered = remember(session.workspace, Actor.PERSON, call.text, everywhere=call.everywhere, session=session)
    return JsonResponse({"text": str(remembered)})


def call_tool(body: Body, name: str) -> JsonResponse:
    call = ToolCall.parse(body)
    text, context = TOOLS[name].call(call.session(), call.arguments)
    return JsonResponse({"text": text, "context": context} if context else {"text": text})


def tab(body: Body) -> JsonResponse:
    call = OpenTab.parse(body)
    host, session = allow_framing(call.origin), call.session()
    record_if_unknown(session)
    return JsonResponse({"url": links.issue(reverse("tab", args=[session.id]), host)})


def link(_body: Body) -> JsonResponse:
    return JsonResponse({"url": links.issue()})


def hello(body: Body) -> JsonResponse:
    nonce, given = (value if isinstance(value := body.get(key), str) else "" for key in ("nonce", "proof"))
    if not secrets.compare_digest(given.encode(errors="replace"), this_server.address.proof("client", nonce).encode()):
        raise Refusal("The proof is wrong. Read server.json again.", 401)
    if this_server.build and this_server.build != build_on_disk():
        this_server.end(restart=True)
    if this_server.ending.is_set():
        raise Refusal("memorydash is restarting. Try again in a moment.", 503)
    return JsonResponse({"proof": this_server.address.proof("server", nonce), "build": this_server.build})
