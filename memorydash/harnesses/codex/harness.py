"""Codex, behind the protocol."""

from memorydash.harnesses.codex import homes, install, log
from memorydash.harnesses.protocol import no_rivals


class Codex:
    name = "codex"
    label = "Codex"
    longest_tool_result = 36_000
    longest_memory: int | None = None
    shell_variable = "CODEX_THREAD_ID"
    reports_every_turn = False

    default_home = staticmethod(homes.default_home)
    is_installed = staticmethod(homes.is_installed)
    find_log = staticmethod(homes.find_log)
    list_logs = staticmethod(homes.list_logs)
    read_header = staticmethod(log.read_header)
    read_log = staticmethod(log.read_log)
    list_forks = staticmethod(log.list_forks)
    problems = staticmethod(install.problems)
    connect = staticmethod(install.connect)
    disconnect = staticmethod(install.disconnect)
    is_connected = staticmethod(install.is_connected)
    is_up_to_date = staticmethod(install.is_up_to_date)
    rivals = staticmethod(no_rivals)
    rivals_in_project = staticmethod(no_rivals)
