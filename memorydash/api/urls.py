"""The harness's routes. They have a URLconf of their own, so that a hook never waits for the pages to be imported."""

from django.urls import path

from memorydash.api import hooks
from memorydash.tools.registry import TOOLS

urlpatterns = [
    path("hooks/hello", hooks.hello),
    path("hooks/link", hooks.link),
    path("hooks/session-start", hooks.session_start),
    path("hooks/prompt", hooks.prompt),
    path("hooks/turn-end", hooks.turn_end),
    path("hooks/tab", hooks.tab),
    path("commands/mh-save", hooks.save_command),
    path("commands/remember", hooks.remember_command),
    *(path(f"tools/{name}", hooks.call_tool, {"name": name}) for name in TOOLS),
]
PATHS = [f"/{route.pattern}" for route in urlpatterns]
