from importlib import import_module

from django.apps import AppConfig


class MemorydashConfig(AppConfig):
    name = "memorydash"

    def ready(self) -> None:
        import_module("memorydash.memory.configuration")  # connects its signals
