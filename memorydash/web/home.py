"""The home page: the harness, the workspaces and their recent sessions."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh, trigger_client_event

from memorydash.errors import Refusal
from memorydash.giving.indexing import index_soon
from memorydash.harnesses.registry import DEFAULT, HARNESSES, Home
from memorydash.models import Session, Workspace
from memorydash.saving.import_jobs import Job, jobs, start_import, start_with_history
from memorydash.saving.titles import refresh_from_hub
from memorydash.server import connections
from memorydash.web.middleware import Request
from memorydash.workspaces.past import past_projects
from memorydash.workspaces.pausing import is_paused
from memorydash.workspaces.records import add_workspace, workspace_by_id, workspace_of

WORKSPACES, SESSIONS, PAST_PROJECTS = 10, 15, 6


@dataclass(frozen=True)
class WorkspaceRow:
    record: Workspace
    paused: bool
    saved: int | None  # how many sessions its hub has; None without a hub
    job: Job | None


@require_GET
def page(request: Request) -> HttpResponse:
    if request.htmx:
        name = "workspaces" if request.htmx.target == "workspaces" else "sessions"
        return render(
            request, f"home.html#{name}", _workspaces(request) if name == "workspaces" else _sessions(request)
        )
    context = {
        "homes": connections.connected_homes(),
        "harness_home": Home.of(),
        "harness_found": Home.of().harness.is_installed(),
        "others_found": [one.label for one in HARNESSES.values() if one is not DEFAULT and one.is_installed()],
    }
    return render(request, "home.html", context | _workspaces(request) | _sessions(request))


def _workspaces(request: HttpRequest) -> dict[str, Any]:
    """Those with an import come first, since their sessions may be too old to bring them to this page."""
    latest = Session.objects.filter(workspace=OuterRef("pk")).order_by("-active").values("active")[:1]
    records = Workspace.objects.annotate(last=Subquery(latest), imported=Q(pk__in=list(jobs)))
    shown = Paginator(records.order_by("-imported", "-last", "path"), WORKSPACES).get_page(
        request.GET.get("workspaces")
    )
    rows = [WorkspaceRow(record, is_paused(record.path), _saved_in(record), jobs.get(record.pk)) for record in shown]
    return {"workspaces": shown, "workspace_rows": rows}


def _saved_in(record: Workspace) -> int | None:
    with suppress(Refusal):
        return workspace_of(record).catalog().total
    return None


def _sessions(request: HttpRequest) -> dict[str, Any]:
    recent = Session.objects.select_related("workspace").order_by("-active", "id")
    shown = Paginator(recent, SESSIONS).get_page(request.GET.get("page"))
    return {"sessions": shown, "rows": [(record, refresh_from_hub(record)) for record in shown]}


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    connections.connect(Home.of())
    return HttpResponseClientRefresh()


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    workspace = add_workspace(request.POST.get("path", ""))
    return HttpResponseClientRedirect(reverse("overview", args=[workspace.pk]))


@require_GET
def past(request: HttpRequest) -> HttpResponse:
    """Asked for by the page once it is shown, since the first look at thousands of logs takes a moment."""
    projects = Paginator(past_projects(), PAST_PROJECTS).get_page(request.GET.get("page"))
    return render(request, "home.html#past", {"projects": projects})


@require_POST
def start_memory(request: HttpRequest) -> HttpResponse:
    record = add_workspace(request.POST.get("path", ""))
    start_with_history(record.pk, index_soon)
    return _import_status(request, "started", record.pk, workspace=record)


@require_http_methods(["GET", "POST"])
def import_past(request: HttpRequest, workspace: int) -> HttpResponse:
    if request.method == "POST":
        start_import(workspace_by_id(workspace), index_soon)
    return _import_status(request, "import", workspace)


def _import_status(request: HttpRequest, partial: str, workspace_id: int, **context: object) -> HttpResponse:
    job = jobs.get(workspace_id)
    response = render(request, f"home.html#{partial}", {"id": workspace_id, "job": job, **context})
    return response if job and job.running else trigger_client_event(response, "imported", {"target": "body"})
