"""Passages that the person does not want recalled again."""

import re

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memorydash.errors import NotFound
from memorydash.models import MutedPassage
from memorydash.workspaces import configuration
from memorydash.workspaces.workspace import Workspace


def muted_in(workspace: Workspace) -> set[str]:
    return configuration.current().muted.get(workspace.record.pk, set())


def muted_passages(workspace: Workspace) -> QuerySet[MutedPassage]:
    return MutedPassage.objects.filter(workspace__path=workspace.record.path).order_by("-pk")


def set_muted(workspace: Workspace, passage_id: str, opening: str, *, muted: bool) -> None:
    if not re.fullmatch(r"[0-9a-f]{16}", passage_id):
        raise NotFound(_("There is no such passage."))
    if muted:
        defaults = {"opening": opening[:120]}
        MutedPassage.objects.get_or_create(workspace=workspace.stored_record(), passage=passage_id, defaults=defaults)
    else:
        muted_passages(workspace).filter(passage=passage_id).delete()
