"""Settings, workspaces and running maps, in Django's admin."""

from datetime import datetime
from pathlib import Path
from typing import Any

from django.contrib import admin
from django.db import models, transaction
from django.forms import NumberInput
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils.translation import gettext_lazy as _

from memorydash.admin.forms import ChangesOnlyForm, WorkspaceForm
from memorydash.maps.pool import pool
from memorydash.models import OVERRIDABLE, Configuration, Workspace
from memorydash.server.connections import refresh_plugins
from memorydash.workspaces import pausing
from memorydash.workspaces.configuration import stored_configuration
from memorydash.workspaces.records import workspace_by_id


class Site(admin.AdminSite):
    site_header = site_title = "memorydash"
    index_title = _("Settings")
    site_url = None  # base_site.html has the way back, under its proper name

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is no password, and only the owner gets this far."""
        return redirect("admin:index")

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [path("maps/", self.admin_view(self.maps), name="maps"), *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        maps = {
            "name": _("Running maps"),
            "object_name": "Map",
            "admin_url": reverse("admin:maps"),
            "view_only": True,
        }
        for app in apps:
            app["models"].append(maps)
        return apps

    def maps(self, request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            pool.evict(Path(request.POST.get("hub", "")))
            return redirect("admin:maps")
        rows = [(child, datetime.fromtimestamp(child.started)) for child in pool.running()]
        return render(
            request,
            "admin/maps.html",
            {**self.each_context(request), "title": _("Running maps"), "rows": rows},
        )


site = Site()
# The admin's own number field is too narrow for a budget.
WIDE_NUMBERS: Any = {models.IntegerField: {"widget": NumberInput}}


class ChangesOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = ChangesOnlyForm
    formfield_overrides = WIDE_NUMBERS

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        changed = [field.name for field in obj._meta.fields if field.name in form.changed_data]
        obj.save(update_fields=None if obj._state.adding else changed)


@admin.register(Configuration, site=site)
class ConfigurationAdmin(ChangesOnlyAdmin):
    fieldsets = [
        (
            _("What the model is given"),
            {
                "fields": [
                    "load_at_start",
                    "checkpoint_budget",
                    "recent_sessions",
                    "recall_at_every_prompt",
                    "recall_share",
                    "recall_scope",
                    "notes_budget",
                    "largest_notes_file",
                    "no_hub_hint",
                ]
            },
        ),
        (_("Saving"), {"fields": ["save_every_turn", "mask_secrets", "record_work", "child_timeout"]}),
        (_("Harness"), {"fields": ["register_tools", "register_skill", "memory_tab", "fallback_window"]}),
        (_("Maps"), {"fields": ["map_read_only", "map_budget", "pool_size", "map_idle_time", "port_range"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Configuration | None = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Configuration:
        return stored_configuration()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:memorydash_configuration_change", 1)

    def save_model(self, request: HttpRequest, obj: Configuration, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        transaction.on_commit(refresh_plugins)


@admin.register(Workspace, site=site)
class WorkspaceAdmin(ChangesOnlyAdmin):
    form = WorkspaceForm
    list_display = ["path", "is_paused", "hub_path"]
    search_fields = ["path"]
    actions = None  # Django has no Chinese for their menu, and each workspace's own page has Delete
    fieldsets = [
        (None, {"fields": ["path", "paused", "hub_path", "notes_folder", "agreed_hub"]}),
        (
            _("Overrides"),
            {
                "fields": OVERRIDABLE,
                "description": _("An empty field follows the setting for all workspaces."),
            },
        ),
    ]

    @admin.display(description=_("Paused"))
    def is_paused(self, record: Workspace) -> str:
        return str(_("paused")) if pausing.is_paused(record.path) else ""

    def save_model(self, request: HttpRequest, obj: Workspace, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "paused" in form.changed_data:
            (pausing.pause if form.cleaned_data["paused"] else pausing.resume)(workspace_by_id(obj.pk))
