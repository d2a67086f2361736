"""Connects harnesses, and keeps what was installed in them up to date."""

import logging
from itertools import chain

from django.core.exceptions import ValidationError

from memorydash.errors import Refusal
from memorydash.harnesses.protocol import Offer, Rival
from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.models import Connection, Workspace
from memorydash.programs import SERVE
from memorydash.tools.registry import TOOLS
from memorydash.tools.skill import skill
from memorydash.workspaces.configuration import stored_configuration
from memorydash.workspaces.homes import known_homes

logger = logging.getLogger(__name__)


def current_offer() -> Offer:
    configuration = stored_configuration()
    return Offer(
        serve=SERVE,
        tools=[tool.definition() for tool in TOOLS.values()] if configuration.register_tools else [],
        skill=skill() if configuration.register_skill else None,
        tab=configuration.memory_tab,
    )


def connect(home: Home) -> None:
    home.harness.connect(home.path, current_offer())
    Connection.objects.get_or_create(harness=home.harness.name, home=home.path)


def disconnect(home: Home) -> None:
    home.harness.disconnect(home.path)
    Connection.objects.filter(home=home.path).delete()


def connected_homes() -> list[Home]:
    return [home for home in known_homes() if home.harness.is_connected(home.path)]


def installed_homes() -> list[Home]:
    return [Home.of(name) for name, harness in HARNESSES.items() if harness.is_installed()]


def rivals_of(home: Home, *more_projects: str) -> list[Rival]:
    """In the home, and in each project that we know."""
    projects = [*Workspace.objects.order_by("path").values_list("path", flat=True), *more_projects]
    rivals = chain(home.harness.rivals(home.path), *map(home.harness.rivals_in_project, projects))
    return list({(rival.name, rival.folder): rival for rival in rivals}.values())


def refresh_plugins() -> None:
    for home in connected_homes():
        try:
            if not home.harness.is_up_to_date(home.path, offer := current_offer()):
                home.harness.connect(home.path, offer)
        except (OSError, Refusal) as error:
            logger.warning("Cannot update the plugin in %s: %s", home, error)


def carry_over(rival: Rival) -> list[str]:
    """Take an old plugin's options as settings. Returns those that were not valid."""
    stored, refused = stored_configuration(), []
    for name, value in rival.settings.items():
        try:
            setattr(stored, name, stored._meta.get_field(name).clean(value, stored))  # type: ignore[union-attr]
        except ValidationError:
            refused.append(f"{name}={value}")
    stored.save()
    refresh_plugins()
    return refused
