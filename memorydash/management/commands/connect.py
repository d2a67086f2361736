import os
import sys
from typing import Any

from django.core.management.base import CommandParser

from memorydash.harnesses.protocol import Rival
from memorydash.harnesses.registry import Home
from memorydash.management import base, harnesses
from memorydash.server import connections
from memorydash.server.control import stop_other_build
from memorydash.workspaces.configuration import stored_configuration


class Command(base.Command):
    help = "Add the plugin to a harness, or to each that is installed."

    def add_arguments(self, parser: CommandParser) -> None:
        harnesses.add_choice(parser)
        parser.add_argument("--carry-over", action="store_true", help="take over the old plugins' options")

    def handle(self, *, harness: str | None, dsh_home: Home | None, carry_over: bool, **_: Any) -> None:
        harnesses.with_each(harnesses.chosen_homes(harness, dsh_home), lambda home: self._connect(home, carry_over))

    def _connect(self, home: Home, carry_over: bool) -> None:
        connections.connect(home)
        stop_other_build()
        self.stdout.write(f"Connected {home.harness.label} at {home}. Restart it if it is running.")
        for problem, remedy in home.harness.problems(home.path):
            self.stdout.write(f"  {problem} {remedy}")
        for plugin in connections.rivals_of(home, os.getcwd()):
            self.stdout.write(f"{plugin.warning} {plugin.removal}")
            self._offer_options(plugin, agreed=carry_over)

    def _offer_options(self, plugin: Rival, *, agreed: bool) -> None:
        if "mhBin" in plugin.options:
            self.stdout.write(f"  For its mhBin, set MEMORYDASH_MH_BIN={plugin.options['mhBin']} in the environment.")
        stored = stored_configuration()
        if all(getattr(stored, name) == value for name, value in plugin.settings.items()):
            return
        options = ", ".join(f"{name}={value}" for name, value in plugin.options.items())
        if not agreed and sys.stdin.isatty():
            agreed = input(f"  Carry over its options ({options})? [y/N] ").strip().lower() in ("y", "yes")
        if not agreed:
            self.stdout.write(f"  To carry over its options ({options}), run `memorydash connect --carry-over`.")
        elif refused := connections.carry_over(plugin):
            self.stdout.write(f"  Carried over its options, but not these, which are not valid: {', '.join(refused)}.")
        else:
            self.stdout.write(f"  Carried over its options: {options}.")
