"""The home page: the harness, the workspaces and their recent sessions."""

from pathlib import Path

from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh, trigger_client_event

from memorydash.checks import examine
from memorydash.harnesses.dsh.homes import default_home
from memorydash.models import Session, Workspace
from memorydash.saving.import_jobs import jobs, start_import
from memorydash.server import connections as harnesses
from memorydash.web.tab import workspace_place
from memorydash.workspaces import checkpoints as workspaces

WORKSPACES, SESSIONS = 10, 15


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    projects = Workspace.objects.annotate(count=Count("sessions"), last=Max("sessions__active")).order_by(
        "-last", "path"
    )
    sessions = Session.objects.select_related("workspace").order_by("-active", "id")
    context = {
        "homes": harnesses.connected_homes(),
        "harness_home": default_home(),
        "harness_found": harnesses.harness_is_installed(),
        "workspaces": Paginator(projects, WORKSPACES).get_page(request.GET.get("workspaces")),
        "sessions": Paginator(sessions, SESSIONS).get_page(request.GET.get("page")),
    }
    return render(request, "home.html#sessions" if "HX-Request" in request.headers else "home.html", context)


@require_GET
def health(request: HttpRequest) -> HttpResponse:
    findings = examine()
    context = {"problems": [f for f in findings if f.hint], "sound": [f for f in findings if not f.hint]}
    return render(request, "home.html#health", context)


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    harnesses.connect(Path(default_home()))
    return HttpResponseClientRefresh()


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    workspace = workspaces.add_workspace(request.POST.get("path", ""), default_home())
    return HttpResponseClientRedirect(reverse("workspace", args=[workspace.pk]))


@require_http_methods(["GET", "POST"])
def import_past(request: HttpRequest, workspace: int) -> HttpResponse:
    if request.method == "POST":
        start_import(workspace_place(workspace))
    job = jobs.get(workspace)
    response = render(request, "home.html#import", {"id": workspace, "job": job})
    return response if job and job.running else trigger_client_event(response, "imported", {"target": "body"})
