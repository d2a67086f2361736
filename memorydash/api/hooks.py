"""The hooks, the composer's commands and the tools. Each takes the request's JSON body."""

import secrets
import time
from collections.abc import Callable
from typing import Annotated, Any, Literal

from django.http import JsonResponse
from django.urls import reverse
from msgspec import Meta

from memorydash.api.early_answer import EarlyAnswer
from memorydash.arguments import Arguments, Name, PathText
from memorydash.errors import Refusal
from memorydash.giving.frame import Memory
from memorydash.giving.indexing import index_soon
from memorydash.giving.later import recall_for_prompt
from memorydash.giving.receipts import with_receipt
from memorydash.giving.start import last_prompt, start_session
from memorydash.models import LARGEST_BUDGET
from memorydash.remembering.remember import remember
from memorydash.saving.catch_up import end_turn
from memorydash.saving.save import save
from memorydash.saving.watching import expect_turn
from memorydash.server.access import links
from memorydash.server.address import build_on_disk
from memorydash.server.framing import DESKTOP_APP, allow_framing
from memorydash.server.process import this_server
from memorydash.tools.registry import TOOLS
from memorydash.workspaces.caller import Caller, require_absolute
from memorydash.workspaces.records import forget_if_unused, project_at, record_if_unknown
from memorydash.workspaces.workspace import Actor

USUAL_WAIT_MS = 800  # a little less than the plugin waits
LAST_MS = 2**53

type Body = dict[str, Any]
Amount = Annotated[int, Meta(ge=0, le=LARGEST_BUDGET)]


class Prompt(Caller, frozen=True):
    prompt: str = ""
    window: Amount | None = None
    first: bool = False  # of a session that was briefed before it
    wait_ms: Amount | None = None  # after which the caller gives up
    sent_ms: Annotated[int, Meta(ge=0, le=LAST_MS)] | None = None  # since 1970; the wait counts from then


class SessionStart(Prompt, frozen=True):
    reason: Literal["startup", "compact", "resume"] = "startup"
    subagent: bool = False
    use_last_prompt: bool = False
    budget: Amount | None = None


class TurnEnd(Caller, frozen=True):
    answer: str = ""  # as the harness showed it, which may be before it is in the log
    last: bool = False  # the harness is closing the session


class ProjectFolder(Arguments, frozen=True):
    cwd: PathText

    def __post_init__(self) -> None:
        require_absolute("cwd", self.cwd)


class SaveCommand(Caller, frozen=True):
    checkpoint: Name | None = None


class RememberCommand(Caller, frozen=True):
    text: str
    everywhere: bool = False


class OpenTab(Caller, frozen=True):
    origin: str


class ToolCall(Caller, frozen=True):
    arguments: dict[str, Any] = {}


def session_start(body: Body) -> JsonResponse:
    call = SessionStart.parse(body)
    session = call.session()
    if call.prompt:
        expect_turn(session)
    prompt = last_prompt(session) if call.use_last_prompt else call.prompt
    memory = start_session(session, prompt, call.reason, subagent=call.subagent, budget=call.budget, window=call.window)
    return _given(memory)


def prompt(body: Body) -> JsonResponse:
    call = Prompt.parse(body)
    expect_turn(session := call.session())
    wait_ms = USUAL_WAIT_MS if call.wait_ms is None else call.wait_ms
    deadline = (call.sent_ms or time.time() * 1000) + wait_ms
    memory = recall_for_prompt(session, call.prompt, call.window, first=call.first, deadline=deadline / 1000)
    return _given(memory or Memory(), lambda: memory and with_receipt(session, "prompt", memory, call.prompt))


def _given(memory: Memory, afterwards: Callable[[], object] = lambda: None) -> JsonResponse:
    sources = [{"kind": source.kind, "label": source.label, "tokens": source.tokens} for source in memory.sources]
    data = {"text": memory.text, "tokens": memory.tokens, "sources": sources, "notices": memory.notices}
    return EarlyAnswer(data, afterwards)


def turn_end(body: Body) -> JsonResponse:
    call = TurnEnd.parse(body)
    session = call.session()
    if call.last and not session.log_path:
        forget_if_unused(session)
    outcome = end_turn(session, call.answer)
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
    url = links.issue(reverse("tab", args=[session.id]), host, cross_site=call.origin == DESKTOP_APP)
    return JsonResponse({"url": url})


def link(body: Body) -> JsonResponse:
    """To a session's page, to that of the project in `cwd`, or else to Home."""
    address: str | int | None = None
    if "session_id" in body:
        record_if_unknown(session := Caller.parse(body).session())
        address = session.id
    elif "cwd" in body:
        address = record.pk if (record := project_at(ProjectFolder.parse(body).cwd)) else None
    return JsonResponse({"url": links.issue(reverse("home") if address is None else reverse("tab", args=[address]))})


def hello(body: Body) -> JsonResponse:
    nonce, given = (value if isinstance(value := body.get(key), str) else "" for key in ("nonce", "proof"))
    if not secrets.compare_digest(given.encode(errors="replace"), this_server.address.proof("client", nonce).encode()):
        raise Refusal("The proof is wrong. Read server.json again.", 401)
    if this_server.build and body.get("any_build") is not True and this_server.build != build_on_disk():
        this_server.end(restart=True)
    if this_server.ending.is_set():
        raise Refusal("memorydash is restarting. Try again in a moment.", 503)
    return JsonResponse({"proof": this_server.address.proof("server", nonce), "build": this_server.build})
