"""Addresses under the root, and under a tab."""

from django.urls import URLPattern, path

from memorydash.web import maps

ROOT: list[URLPattern] = []
TAB: list[URLPattern] = [
    path("map/attention/", maps.attention, name="map-attention"),
]
