"""What every page passes through."""

import time

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils import translation
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.server.access import Handler, has_token
from memorydash.server.languages import language_for
from memorydash.server.process import this_server
from memorydash.web.error_pages import refuse, wrong_method
from memorydash.workspaces import configuration


class Request(HttpRequest):
    """For type checking: a request that has been through the middleware."""

    htmx: HtmxDetails


def owner() -> User:
    rights = {"is_staff": True, "is_superuser": True, "password": "!"}  # a password that nothing matches
    return User.objects.get_or_create(username="owner", defaults=rights)[0]


class OwnerOnly:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponseBase:
        if has_token(request):
            request.user = owner()
        if not request.user.is_authenticated and request.path != reverse("sign-in"):
            return refuse(request, Refusal(_("You are not signed in."), 403))
        this_server.last_request = time.monotonic()
        response = self.get_response(request)
        if response.status_code == 405:
            response = wrong_method(request, response["Allow"])
        add_never_cache_headers(response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> HttpResponse | None:
        try:
            with storage_errors_as_refusals():
                raise exception
        except Refusal as refusal:
            return refuse(request, refusal)
        except Exception:
            return None


def language(get_response: Handler) -> Handler:
    """The harness's language comes as ?lang=, and is remembered. Hooks and tools stay in English."""

    def translate(request: HttpRequest) -> HttpResponseBase:
        asked = request.GET.get("lang")
        # An open page names its own, since another window may have changed the cookie.
        named = asked or request.headers.get("X-Page-Language")
        code = language_for(named) if named else translation.get_language_from_request(request)
        with translation.override(code, deactivate=True):
            response = get_response(request)
        if asked:
            response.set_cookie(settings.LANGUAGE_COOKIE_NAME, code, max_age=365 * 86_400, samesite="Lax")
        return response

    return translate


def framed_by_harness(get_response: Handler) -> Handler:
    def allow(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        ancestors = " ".join(["'self'", *configuration.current().origins])
        response["Content-Security-Policy"] += f"; frame-ancestors {ancestors}"
        return response

    return allow
