"""Answers a harness ahead of the pages' middleware: it has no cookies, and milliseconds count."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils import translation

from memorydash.api.urls import ROUTES
from memorydash.arguments import Arguments
from memorydash.errors import NotFound, Refusal, storage_errors_as_refusals
from memorydash.server.access import Handler, has_token
from memorydash.server.languages import language_for
from memorydash.server.process import this_server
lazy from memorydash.api import mcp  # 2 MB, which a server that serves only dsh never needs

logger = logging.getLogger(__name__)

# The other answers go to a model, and stay in English.
FOR_THE_PERSON = ("/commands/", "/hooks/tab", "/hooks/link")


class LanguageChoice(Arguments, frozen=True):
    language: str = "en"


def answer_harness(get_response: Handler) -> Handler:
    def answer_or_pass_on(request: HttpRequest) -> HttpResponseBase:
        if not f"{request.path}/".startswith(("/hooks/", "/tools/", "/commands/", "/mcp/")):
            return get_response(request)
        try:
            with storage_errors_as_refusals():
                return _answer(request)
        except Refusal as refusal:
            return JsonResponse({"error": str(refusal)}, status=refusal.status)
        except RequestDataTooBig:
            return JsonResponse({"error": "The request is over 16 MiB. Send less."}, status=413)
        except Exception:
            logger.exception("%s failed", request.path)
            return JsonResponse({"error": "memorydash failed. See server.log in its state folder."}, status=500)

    return answer_or_pass_on


def _answer(request: HttpRequest) -> HttpResponseBase:
    path = request.path.removesuffix("/")
    # The greeting proves knowledge of the token in its body, so that no stranger is sent the token.
    if not has_token(request) and (request.method, path) != ("POST", "/hooks/hello"):
        raise Refusal("Send the token from server.json as `Authorization: Bearer <token>`.", 401)
    if path == "/mcp":
        this_server.last_request = time.monotonic()
        return mcp.answer(request)
    if path not in ROUTES:
        raise NotFound(f"There is no {path[:100]}. Use one of: {', '.join(ROUTES)}.")
    if request.method != "POST":
        raise Refusal("Use POST, with a JSON body.", 405)
    this_server.last_request = time.monotonic()
    body = _json_body(request)
    with _in_persons_language(body) if path.startswith(FOR_THE_PERSON) else nullcontext():
        return ROUTES[path](body)


@contextmanager
def _in_persons_language(body: dict[str, Any]) -> Iterator[None]:
    """Storage errors are put into words here, while the language is in force."""
    language = language_for(LanguageChoice.parse(body).language)
    with translation.override(language, deactivate=True), storage_errors_as_refusals():
        yield


def _json_body(request: HttpRequest) -> dict[str, Any]:
    try:
        body = json.loads(request.body)
    except RecursionError:
        raise Refusal("The JSON is nested too deeply.") from None
    except ValueError as error:
        raise Refusal(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal("The body must be a JSON object.")
    return body
