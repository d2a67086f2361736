"""Connects harnesses, and keeps their plugins up to date."""

import logging
import os
import re
import shutil
from pathlib import Path

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.harnesses.dsh import install
from memorydash.harnesses.dsh.homes import default_home, find_log
from memorydash.harnesses.dsh.log import read_log
from memorydash.harnesses.dsh.old_plugins import OldPlugin
from memorydash.harnesses.dsh.patch import has_block
from memorydash.models import Harness, Origin, Session
from memorydash.workspaces import configuration
from memorydash.workspaces.records import note_session
from memorydash.workspaces.workspace import Caller, locate

ORIGINS_KEPT = 20
logger = logging.getLogger(__name__)


def harness_is_installed() -> bool:
    on_path = shutil.which("dsh")
    # The one beside our own Python is for our tests.
    return os.path.isdir(default_home()) or bool(on_path and not Path(on_path).with_name("memorydash").exists())


def connect(home: Path) -> None:
    install.install(home, configuration.stored_configuration())
    Harness.objects.get_or_create(home=str(home))


def disconnect(home: Path) -> None:
    install.uninstall(home)
    Harness.objects.filter(home=str(home)).delete()


def known_homes() -> list[str]:
    recorded = Harness.objects.values_list("home", flat=True)
    used = Session.objects.values_list("dsh_home", flat=True).distinct()
    return list(dict.fromkeys([*recorded, default_home(), *used]))


def connected_homes() -> list[Path]:
    """Those whose plugin talks to this state folder."""
    return [home for home in map(Path, known_homes()) if has_block(home) and install.is_ours(home)]


def refresh_plugins() -> None:
    for home in connected_homes():
        try:
            install.refresh(home, configuration.stored_configuration())
        except OSError as error:
            logger.warning("Cannot update the plugin in %s: %s", home, error)


def carry_over(plugin: OldPlugin) -> list[str]:
    """Take the old plugin's options as settings. Returns those that were not valid."""
    stored, refused = configuration.stored_configuration(), []
    for name, value in plugin.settings().items():
        try:
            setattr(stored, name, stored._meta.get_field(name).clean(value, stored))  # type: ignore[union-attr]
        except ValidationError:
            refused.append(f"{name}={value}")
    stored.save()
    refresh_plugins()
    return refused


def open_tab(caller: Caller, origin: str) -> str:
    """Let the harness's page at this origin frame ours. Returns its host name."""
    if not (found := re.fullmatch(r"http://(127\.0\.0\.1|localhost)(:\d{1,5})?", origin)):
        raise Refusal(_("The Memory tab needs the harness opened at http://127.0.0.1 or http://localhost."))
    if origin not in configuration.current().origins:
        Origin.objects.create(origin=origin)
        for old in Origin.objects.order_by("-reported")[ORIGINS_KEPT:]:
            old.delete()
    if not Session.objects.filter(pk=caller.session_id).exists():
        adopt(caller)
    return found[1]


def adopt(caller: Caller) -> None:
    """Record a session from before memorydash. Looking at it is no reason to save it."""
    log = find_log(caller.dsh_home, caller.session_id)
    note_session(locate(caller), log_size=log.stat().st_size if log else 0)


def find_session(session_id: str, homes: list[str] | None = None) -> Caller:
    if session := Session.objects.filter(pk=session_id).first():
        return Caller.of(session)
    for home in homes or known_homes():
        if log := find_log(home, session_id):
            return Caller(session_id, read_log(log).cwd, home)
    raise Refusal(_("There is no session “%s”.") % session_id[:200], 404)
