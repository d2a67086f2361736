"""Addresses under the root, and under a tab."""

from django.urls import URLPattern, path

from memorydash.web import header, saved

ROOT: list[URLPattern] = []
TAB: list[URLPattern] = [
    path("saved/", saved.view, name="saved"),
    path("saved/edit/", saved.edit, name="saved-edit"),
    path("saved/delete-exchange/", saved.delete_exchange, name="saved-delete-exchange"),
    path("saved/delete/", saved.delete_session, name="saved-delete"),
    path("saved/move/", saved.move, name="saved-move"),
    path("saved/transfer/", saved.transfer, name="saved-transfer"),
    path("dismiss-refusal/", header.dismiss_refusal, name="dismiss-refusal"),
]
