"""Answers the harness ahead of the pages' middleware: it has no cookies, and milliseconds count."""

import json
import logging
import time
from collections.abc import Callable
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from memorydash.api import hooks, tools
from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.server.access import Handler, has_token
from memorydash.server.life import life

type Door = Callable[[dict[str, Any]], dict[str, Any]]

HELLO = "/hooks/hello"  # proves knowledge of the token in its body, so that no stranger is sent it
DOORS: dict[str, Door] = {
    HELLO: hooks.hello,
    "/hooks/link": hooks.link,
    "/hooks/session-start": hooks.session_start,
    "/hooks/turn-end": hooks.turn_end,
    "/hooks/tab": hooks.tab,
    "/commands/mh-save": hooks.save_command,
    **{f"/tools/{name}": door for name, door in tools.DOORS.items()},
}
logger = logging.getLogger(__name__)


def answer_harness(get_response: Handler) -> Handler:
    def route(request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith(("/hooks/", "/tools/", "/commands/")):
            return get_response(request)
        try:
            with storage_errors_as_refusals():
                return JsonResponse(_answer(request))
        except Refusal as refusal:
            return JsonResponse({"error": str(refusal)}, status=refusal.status)
        except Exception:
            logger.exception("%s failed", request.path)
            return JsonResponse({"error": "memorydash failed. See server.log in its state folder."}, status=500)

    return route


def _answer(request: HttpRequest) -> dict[str, Any]:
    path = request.path.removesuffix("/")
    if not has_token(request) and (path != HELLO or request.method != "POST"):
        raise Refusal("Send the token from server.json as `Authorization: Bearer <token>`.", 401)
    if path not in DOORS:
        raise Refusal(f"There is no {path[:100]}. Use one of: {', '.join(DOORS)}.", 404)
    if request.method != "POST":
        raise Refusal("Use POST, with a JSON body.", 405)
    life.last_request = time.monotonic()
    try:
        body = json.loads(request.body)
    except RequestDataTooBig:
        raise Refusal("The request is over 16 MiB. Send less.", 413) from None
    except RecursionError:
        raise Refusal("The JSON is nested too deeply.") from None
    except ValueError as error:
        raise Refusal(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal("The body must be a JSON object.")
    return DOORS[path](body)
