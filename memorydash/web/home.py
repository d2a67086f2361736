"""The home page: the harness, the workspaces and their recent sessions."""

from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh, trigger_client_event

from memorydash.checks import examine
from memorydash.giving.indexing import index_soon
from memorydash.harnesses.registry import Home
from memorydash.models import Session, Workspace
from memorydash.saving.import_jobs import jobs, start_import
from memorydash.saving.titles import refresh_from_hub
from memorydash.server import connections
from memorydash.web.middleware import Request
from memorydash.workspaces.pausing import is_paused
from memorydash.workspaces.records import add_workspace, workspace_by_id

WORKSPACES, SESSIONS = 10, 15


@require_GET
def page(request: Request) -> HttpResponse:
    projects = Workspace.objects.annotate(count=Count("sessions"), last=Max("sessions__active")).order_by(
        "-last", "path"
    )
    shown = Paginator(projects, WORKSPACES).get_page(request.GET.get("workspaces"))
    recent = Session.objects.select_related("workspace").order_by("-active", "id")
    sessions = Paginator(recent, SESSIONS).get_page(request.GET.get("page"))
    context = {
        "homes": connections.connected_homes(),
        "harness_home": Home.of(),
        "harness_found": Home.of().harness.is_installed(),
        "workspaces": shown,
        "paused": [record for record in shown if is_paused(record.path)],
        "sessions": sessions,
        "rows": [(record, refresh_from_hub(record)) for record in sessions],
    }
    return render(request, "home.html#sessions" if request.htmx else "home.html", context)


@require_GET
def health(request: HttpRequest) -> HttpResponse:
    findings = examine()
    context = {"problems": [f for f in findings if f.hint], "sound": [f for f in findings if not f.hint]}
    return render(request, "home.html#health", context)


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    connections.connect(Home.of())
    return HttpResponseClientRefresh()


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    workspace = add_workspace(request.POST.get("path", ""))
    return HttpResponseClientRedirect(reverse("tab", args=[workspace.pk]))


@require_http_methods(["GET", "POST"])
def import_past(request: HttpRequest, workspace: int) -> HttpResponse:
    if request.method == "POST":
        start_import(workspace_by_id(workspace))
    job = jobs.get(workspace)
    if job and job.report and job.report.saved:
        index_soon(workspace_by_id(workspace))
    response = render(request, "home.html#import", {"id": workspace, "job": job})
    return response if job and job.running else trigger_client_event(response, "imported", {"target": "body"})
