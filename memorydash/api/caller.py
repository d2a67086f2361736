"""The keys that every request from a session has."""

import os
import re
from typing import Any

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.fields import Field, checked
from memorydash.harnesses.dsh.homes import default_home
from memorydash.workspaces.workspace import Caller

FIELDS = (
    Field("session_id", "string", required=True, high=200),
    Field("cwd", "string", required=True, high=4096),
    Field("dsh_home", "string", high=4096),
    Field("hub", "string", high=4096),
)


def parse_caller(body: dict[str, Any]) -> Caller:
    values = checked(body, FIELDS)
    for name, value in values.items():
        if re.search("[\0\ud800-\udfff]", value):
            raise Refusal(f"`{name}` holds a character that is not text.")
    if not values["session_id"]:
        raise Refusal("`session_id` is empty. Pass the session's id.")
    home = os.path.expanduser(values.get("dsh_home") or default_home())
    for name, path in (("cwd", values["cwd"]), ("dsh_home", home)):
        if not os.path.isabs(path):
            raise Refusal(f"`{name}` must be an absolute path.")
    return Caller(values["session_id"], values["cwd"], home, values.get("hub", ""))
