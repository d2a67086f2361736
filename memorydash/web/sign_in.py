"""Signing in by a link, in a browser or in the frame of the harness's desktop app."""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.urls import resolve, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_language
from django.views.decorators.http import require_GET

from memorydash.server.access import Handler, links
from memorydash.web.middleware import owner

CROSS_SITE = "cross_site"


@require_GET
def redeem(request: HttpRequest) -> HttpResponse:
    link = links.redeem(request.GET.get("code", ""))
    # Signing in again would change the CSRF token under the tabs that are already open.
    if not request.user.is_authenticated:
        login(request, owner())
        request.session[CROSS_SITE] = link.cross_site
    destination = _asked_for(request.GET) or _first_view(link.destination)
    if (theme := request.GET.get("theme")) in ("light", "dark"):
        destination += f"{'&' if '?' in destination else '?'}theme={theme}"
    return HttpResponseRedirect(destination)


def _asked_for(query: QueryDict) -> str:
    """The harness adds the address at which the person left the tab."""
    address = query.get("next", "")
    return address if address.startswith("/") and url_has_allowed_host_and_scheme(address, None) else ""


def _first_view(destination: str) -> str:
    """A tab opens on the Map, which is mh's page and in English only."""
    route = resolve(destination)
    return (
        reverse("checkpoints", kwargs=route.kwargs)
        if route.url_name == "tab" and get_language() != "en"
        else destination
    )


def partition_cookies(get_response: Handler) -> Handler:
    """A frame in another site's page gets no SameSite=Lax cookie. A partitioned one is sent in that page alone."""

    def partition(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.cookies and request.session.get(CROSS_SITE):
            for cookie in response.cookies.values():
                # Browsers take Secure from loopback.
                cookie["secure"] = cookie["partitioned"] = True
                cookie["samesite"] = "None"
        return response

    return partition
