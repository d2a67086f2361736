"""The `memorydash` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast
lazy from importlib.metadata import version

lazy import django

COMMANDS = (
    "serve",
    "open",
    "stop",
    "connect",
    "disconnect",
    "import",
    "search",
    "remember",
    "forget",
    "pause",
    "resume",
    "sync",
    "join",
    "export",
    "doctor",
    "mcp",
)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "memorydash.settings"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy starts a thread a core, for matrices that we do not have
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")  # a terminal may not have every character
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("memorydash"))
        return
    wants_help = arguments[:1] in (["-h"], ["--help"], ["help"])
    name = arguments.pop(0) if arguments and not arguments[0].startswith("-") else "serve"

    gc.disable()  # importing makes much and frees little
    django.setup()
    commands = {
        command: import_module(f"memorydash.management.commands.{command}").Command()
        for command in (COMMANDS if wants_help or name not in COMMANDS else [name])
    }
    gc.enable()
    atexit.register(gc.freeze)  # or Python searches every object for garbage as it ends, several times
    if name == "import":
        gc.set_threshold(1_000_000)  # it keeps nearly all that it makes, so collecting would only cost time
    if name in commands and not wants_help:
        commands[name].run_from_argv(["memorydash", name, *arguments])
        return
    lines = [f"  {command:<12}{found.help}" for command, found in commands.items()]
    usage = "\n".join(["usage: memorydash [COMMAND] [--help]", "", *lines])
    if not wants_help:
        sys.exit(f"There is no command “{name}”.\n{usage}")
    print(usage)


if __name__ == "__main__":
    main()
