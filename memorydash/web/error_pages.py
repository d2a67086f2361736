"""What a browser gets when a request fails: our own page, with a way on."""

import shlex
import sys
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from memorydash.errors import NotFound, Refusal
from memorydash.programs import PYTHON


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return _answer(request, str(refusal), refusal.status, signed_in=request.user.is_authenticated)


def unknown_address(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, NotFound(_("There is no page at this address.")))


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    response = refuse(request, Refusal(_("This address cannot be used that way. Go back, and use the page."), 405))
    response["Allow"] = allowed
    return response


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("That form was out of date, so nothing was changed. Go back, reload the page, and send it again.")
    return refuse(request, Refusal(message, 403))


def not_allowed(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Refusal(_("That cannot be done here, so nothing was changed."), 403))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, _("That request was damaged or too large, so nothing was changed."), 400)


def server_error(request: HttpRequest) -> HttpResponse:
    return _answer(request, _("memorydash failed. Try again, or see server.log in its state folder."), 500)


def sign_in_advice(request: HttpRequest) -> dict[str, object]:
    """A context processor. It gives a function, so that only a page which shows the command works it out."""
    return {"sign_in_command": _sign_in_command}


def _sign_in_command() -> str:
    """In full, since we cannot know the PATH or the MEMORYDASH_HOME of the shell that it will be typed in."""
    script = Path(sys.executable).with_name("memorydash")
    program = [str(script)] if script.exists() else [*PYTHON, "memorydash"]
    elsewhere = settings.STATE_DIR != settings.DEFAULT_STATE_DIR
    state = ["env", f"MEMORYDASH_HOME={settings.STATE_DIR}"] if elsewhere else []
    return shlex.join([*state, *program, "open"])


def _answer(request: HttpRequest, message: str, status: int, *, signed_in: bool = True) -> HttpResponse:
    """For htmx, plain text, which the page shows as a message."""
    if HtmxDetails(request):
        return HttpResponse(message.encode(errors="replace"), "text/plain; charset=utf-8", status=status)
    # Without the request, whose user comes from the database, which may be what failed.
    context = {"message": message, "signed_in": signed_in, "tab_path": _tab_above(request.path)}
    return HttpResponse(render_to_string("refused.html", context | sign_in_advice(request)), status=status)


def _tab_above(path: str) -> str:
    """The harness's frame has no address bar, so the page must lead back."""
    above = "/".join(path.split("/")[:3]) + "/"
    try:
        return above if above != path and resolve(above).url_name == "tab" else ""
    except Resolver404:
        return ""
