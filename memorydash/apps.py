from importlib import import_module

from django.apps import AppConfig
from django.conf import settings


class MemorydashConfig(AppConfig):
    name = "memorydash"

    def ready(self) -> None:
        # The admin needs the name of some zone. Given this late, it no longer sets the process's TZ.
        settings.TIME_ZONE = "UTC"
        import_module("memorydash.workspaces.configuration")  # connects its signals
