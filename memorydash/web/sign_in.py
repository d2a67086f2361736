from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_GET

from memorydash.server.access import links
from memorydash.web.middleware import owner


@require_GET
def redeem(request: HttpRequest) -> HttpResponse:
    destination = links.redeem(request.GET.get("code", ""))
    # Signing in again would change the CSRF token under the tabs that are already open.
    if not request.user.is_authenticated:
        login(request, owner())
    theme = request.GET.get("theme")
    return HttpResponseRedirect(f"{destination}?theme={theme}" if theme in ("light", "dark") else destination)
