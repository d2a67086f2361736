"""What Home says is wrong, and the buttons that mend it."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.checks import CheckMessage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from memorydash.checks import FIRST_STEP, examine
from memorydash.errors import Refusal
from memorydash.hub.repair import damaged_copies
from memorydash.models import Workspace
from memorydash.saving.repairing import repair_hub, retry_pending
from memorydash.workspaces.moves import likely_new_folder
from memorydash.workspaces.records import record_by_id, relocate, workspace_by_id
from memorydash.workspaces.set_aside import damaged_databases, delete_copies
from memorydash.workspaces.workspace import Actor


@dataclass(frozen=True)
class Problem:
    finding: CheckMessage
    workspace: Workspace | None
    is_on_row: bool

    @property
    def new_folder(self) -> str:
        others = Workspace.objects.values_list("path", flat=True)
        return likely_new_folder(self.workspace.path, others) if self.workspace else ""


@require_GET
def findings(request: HttpRequest) -> HttpResponse:
    """`shown` names the workspaces whose rows the page has."""
    found, problems = examine(), []
    rows: dict[str, list[Problem]] = {number: [] for number in request.GET.getlist("shown") if number.isdecimal()}
    for finding in sorted((one for one in found if one.hint and one.id != FIRST_STEP), key=lambda one: -one.level):
        workspace = finding.obj if isinstance(finding.obj, Workspace) else None
        row = rows.get(str(workspace.pk)) if workspace else None
        problems.append(Problem(finding, workspace, is_on_row=row is not None))
        if row is not None:
            row.append(problems[-1])
    context = {"problems": problems, "rows": rows, "sound": [one for one in found if not one.hint]}
    return render(request, "health.html", context)


@require_POST
def repair(request: HttpRequest, workspace: int) -> HttpResponse:
    return _reload_saying(request, repair_hub(workspace_by_id(workspace), Actor.PERSON))


@require_POST
def retry(request: HttpRequest, workspace: int) -> HttpResponse:
    if causes := retry_pending(workspace_by_id(workspace)):
        raise Refusal(causes[0], 409)
    return _reload_saying(request, _("No save is pending now."))


@require_POST
def locate(request: HttpRequest, workspace: int) -> HttpResponse:
    relocate(workspace, request.POST.get("path", ""))
    return _reload_saying(request, _("The workspace is now at %s.") % record_by_id(workspace).path)


@require_POST
def delete_hub_copies(request: HttpRequest, workspace: int) -> HttpResponse:
    delete_copies(damaged_copies(workspace_by_id(workspace).require_hub()))
    return _reload_saying(request, _("The damaged copy is deleted."))


@require_POST
def delete_database_copies(request: HttpRequest) -> HttpResponse:
    delete_copies(damaged_databases())
    return _reload_saying(request, _("The damaged copy is deleted."))


def _reload_saying(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return HttpResponseClientRefresh()
