"""Addresses under the root, and under a tab."""

from django.urls import URLPattern, path

from memorydash.web import sync

ROOT: list[URLPattern] = []
TAB: list[URLPattern] = [
    path("sync/progress/", sync.progress, name="sync-progress"),
    path("sync/stop/", sync.stop, name="sync-stop"),
    path("join/", sync.join, name="join"),
]
