"""Which pages may show ours in a frame."""

import re

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.models import Origin
from memorydash.workspaces import configuration

ORIGINS_KEPT = 20
DESKTOP_APP = "dsh-app://app"


def allow_framing(origin: str) -> str:
    """Let the harness's page at this origin frame ours. Returns the host name that the frame should use."""
    found = re.fullmatch(r"http://(127\.0\.0\.1|localhost)(:\d{1,5})?", origin)
    if not found and origin != DESKTOP_APP:
        raise Refusal(
            _("The Memory tab needs the desktop app, or the harness opened at http://127.0.0.1 or http://localhost.")
        )
    if origin not in configuration.current().origins:
        Origin.objects.create(origin=origin)
        for old in Origin.objects.order_by("-reported")[ORIGINS_KEPT:]:
            old.delete()
    return found[1] if found else "127.0.0.1"
