"""The harness's routes. They are apart from the pages', so that a hook never waits for those to be imported."""

from collections.abc import Callable
from functools import partial

from django.http import JsonResponse

from memorydash.api import hooks
from memorydash.tools.registry import TOOLS

ROUTES: dict[str, Callable[[hooks.Body], JsonResponse]] = {
    "/hooks/hello": hooks.hello,
    "/hooks/link": hooks.link,
    "/hooks/session-start": hooks.session_start,
    "/hooks/prompt": hooks.prompt,
    "/hooks/turn-end": hooks.turn_end,
    "/hooks/tab": hooks.tab,
    "/commands/mh-save": hooks.save_command,
    "/commands/remember": hooks.remember_command,
    **{f"/tools/{name}": partial(hooks.call_tool, name=name) for name in TOOLS},
}
