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
from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.models import Session, Workspace
from memorydash.saving.import_jobs import jobs, start_import, start_with_history
from memorydash.saving.titles import refresh_from_hub
from memorydash.server import connections
from memorydash.web.middleware import Request
from memorydash.workspaces.past import past_projects
from memorydash.workspaces.pausing import is_paused
from memorydash.workspaces.records import add_workspace, workspace_by_id

WORKSPACES, SESSIONS, PAST_PROJECTS = 10, 15, 6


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
        "others_found": [one.label for one in HARNESSES.values() if one is not DEFAULT and one.is_installed()],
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


@require_GET
def past(request: HttpRequest) -> HttpResponse:
    """Asked for by the page once it is shown, since the first look at thousands of logs takes a moment."""
    projects = Paginator(past_projects(), PAST_PROJECTS).get_page(request.GET.get("page"))
    return render(request, "home.html#past", {"projects": projects})


@require_POST
def start_memory(request: HttpRequest) -> HttpResponse:
    record = add_workspace(request.POST.get("path", ""))
    start_with_history(record.pk)
    return _import_status(request, "started", record.pk, workspace=record)


@require_http_methods(["GET", "POST"])
def import_past(request: HttpRequest, workspace: int) -> HttpResponse:
    if request.method == "POST":
        start_import(workspace_by_id(workspace))
    return _import_status(request, "import", workspace)


def _import_status(request: HttpRequest, partial: str, workspace_id: int, **context: object) -> HttpResponse:
    job = jobs.get(workspace_id)
    if job and job.report and job.report.saved:
        index_soon(workspace_by_id(workspace_id))
    response = render(request, f"home.html#{partial}", {"id": workspace_id, "job": job, **context})
    return response if job and job.running else trigger_client_event(response, "imported", {"target": "body"})
