"""Addresses under the root, and under a tab."""

from django.urls import URLPattern, path

from memorydash.web import health

ROOT: list[URLPattern] = [
    path("health/", health.findings, name="health"),
    path("health/delete-copies/", health.delete_database_copies, name="delete-database-copies"),
    path("workspaces/<int:workspace>/repair/", health.repair, name="repair"),
    path("workspaces/<int:workspace>/retry/", health.retry, name="retry"),
    path("workspaces/<int:workspace>/locate/", health.locate, name="locate"),
    path("workspaces/<int:workspace>/delete-copies/", health.delete_hub_copies, name="delete-hub-copies"),
]
TAB: list[URLPattern] = []
