"""The tools over MCP. The address says who calls: `/mcp?cwd=…`, and for a harness's session the other hook keys."""

from functools import cache, partial
from importlib.metadata import version
from typing import Any

from django.http import HttpRequest, HttpResponse
from django_mcpz.server import MCPServer, ToolError, public

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.tools.registry import TOOLS, WITHOUT_SESSION
from memorydash.tools.tool import Tool
from memorydash.workspaces.caller import Caller, Visitor


def answer(request: HttpRequest) -> HttpResponse:
    return _server()(request)


@cache
def _server() -> MCPServer:
    server = MCPServer(name="memorydash", version=version("memorydash"), auth=public)  # the token is checked earlier
    for name, tool in TOOLS.items():
        server.tool(
            name=name,
            description=str(tool.definition()["description"]),
            input_schema=tool.json_schema(),
            destructive=False,
            open_world=False,
            permission=None if name in WITHOUT_SESSION else _names_a_session,
        )(partial(_call, tool))
    return server


def _names_a_session(request: HttpRequest) -> bool:
    return "session_id" in request.GET


def _call(tool: type[Tool], request: HttpRequest, arguments: dict[str, Any]) -> str:
    try:
        with storage_errors_as_refusals():
            if "cwd" not in request.GET:
                raise Refusal("The server's address names no project. End it in /mcp?cwd=/path/to/the/project.")
            caller = (Caller if _names_a_session(request) else Visitor).parse(request.GET.dict())
            return tool.call_for_one_result(caller.session(), arguments)
    except Refusal as refusal:
        raise ToolError(str(refusal)) from refusal
