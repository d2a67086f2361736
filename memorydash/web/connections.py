"""Home's list of harnesses, with a button each."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from memorydash.errors import NotFound
from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.server import connections


@require_GET
def rows(request: HttpRequest) -> HttpResponse:
    connected, installed = connections.connected_homes(), connections.installed_homes()
    context = {
        "rows": [
            (home, home in connected, home in installed, home in connected and any(home.harness.problems(home.path)))
            for home in _homes()
        ]
    }
    return render(request, "harnesses.html#rows", context)


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    connections.connect(_asked(request))
    return HttpResponseClientRefresh()


@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    connections.disconnect(_asked(request))
    return HttpResponseClientRefresh()


def _asked(request: HttpRequest) -> Home:
    for home in _homes():
        if (home.harness.name, home.path) == (request.POST.get("harness"), request.POST.get("home")):
            return home
    raise NotFound(_("That harness is no longer listed. Reload the page."))


def _homes() -> list[Home]:
    homes = dict.fromkeys([*map(Home.of, HARNESSES), *connections.connected_homes()])
    return sorted(homes, key=lambda home: list(HARNESSES).index(home.harness.name))
