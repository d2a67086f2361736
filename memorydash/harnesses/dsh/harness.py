"""DeepSeek Harness, behind the protocol."""

from memorydash.harnesses.dsh import homes, install, log, old_plugins, survey
from memorydash.harnesses.protocol import no_rivals


class Dsh:
    name = "dsh"
    label = "DeepSeek Harness"
    longest_tool_result = 48_000
    longest_memory: int | None = None
    shell_variable = "DSH_SESSION_ID"
    reports_every_turn = True

    default_home = staticmethod(homes.default_home)
    is_installed = staticmethod(homes.is_installed)
    find_log = staticmethod(homes.find_log)
    list_logs = staticmethod(homes.list_logs)
    read_header = staticmethod(log.read_header)
    read_log = staticmethod(log.read_log)
    list_forks = staticmethod(survey.list_forks)
    problems = staticmethod(survey.problems)
    connect = staticmethod(install.connect)
    disconnect = staticmethod(install.disconnect)
    is_connected = staticmethod(install.is_connected)
    is_up_to_date = staticmethod(install.is_up_to_date)
    rivals = staticmethod(old_plugins.find_old_plugins)
    rivals_in_project = staticmethod(no_rivals)
