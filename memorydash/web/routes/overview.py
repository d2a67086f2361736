"""Addresses under the root, and under a tab."""

from django.urls import URLPattern, path

from memorydash.web import maps, overview

ROOT: list[URLPattern] = []
TAB: list[URLPattern] = [
    path("overview/", overview.view, name="overview"),
    path("overview/read-on/", overview.read_on, name="overview-read-on"),
    path("overview/<str:day>/", overview.one_day, name="overview-day"),
    path("map/attention/", maps.attention, name="map-attention"),
]
