"""Who may talk to the server: the holder of its token, or of a sign-in link."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.server.process import this_server

type Handler = Callable[[HttpRequest], HttpResponseBase]

LINK_LIFETIME = 300
WRONG_LINKS_A_MINUTE = 30


def same_origin_only(get_response: Handler) -> Handler:
    def check(request: HttpRequest) -> HttpResponseBase:
        try:
            host = request.get_host()
        except DisallowedHost:
            return JsonResponse({"error": "Use the host name 127.0.0.1 or localhost."}, status=400)
        # An image or a script names no origin, and in the desktop app no SameSite keeps our cookies from it.
        site, mode = (request.META.get(f"HTTP_SEC_FETCH_{name}") for name in ("SITE", "MODE"))
        embedded_elsewhere = site == "cross-site" and mode != "navigate"
        if embedded_elsewhere or request.META.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}":
            return JsonResponse({"error": "Requests from other sites are refused."}, status=403)
        return get_response(request)

    return check


def has_token(request: HttpRequest) -> bool:
    given = request.META.get("HTTP_AUTHORIZATION", "")
    return secrets.compare_digest(given.encode(), f"Bearer {this_server.address.token}".encode())


class Link(NamedTuple):
    expires: float
    destination: str
    cross_site: bool  # for a frame in a page that is not on our host


class Links:
    """Single-use and short-lived. They are kept in memory only, so a restart voids them."""

    def __init__(self) -> None:
        self._open: dict[str, Link] = {}
        self._misses: deque[float] = deque(maxlen=WRONG_LINKS_A_MINUTE)
        self._lock = threading.Lock()

    def issue(self, destination: str = "/", host: str = "127.0.0.1", *, cross_site: bool = False) -> str:
        code, now = secrets.token_urlsafe(32), time.monotonic()
        with self._lock:
            self._open = {code: link for code, link in self._open.items() if link.expires > now}
            self._open[code] = Link(now + LINK_LIFETIME, destination, cross_site)
        return f"{this_server.address.url.replace('127.0.0.1', host)}/sign-in/?code={code}"

    def redeem(self, code: str) -> Link:
        now = time.monotonic()
        with self._lock:
            if (link := self._open.pop(code, None)) and link.expires > now:
                return link
            guessing = len(self._misses) == self._misses.maxlen and now - self._misses[0] < 60
            self._misses.append(now)
            if guessing:
                # Voiding the open links stops a guesser without locking the owner out.
                self._open.clear()
                raise Refusal(_("Too many wrong links."), 429)
        raise Refusal(_("This link was used or has expired."), 403)


links = Links()
