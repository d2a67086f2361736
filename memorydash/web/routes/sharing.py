"""Addresses under the root, and under a tab."""

from django.urls import URLPattern

ROOT: list[URLPattern] = []
TAB: list[URLPattern] = []
