"""Claude Code, behind the protocol."""

from memorydash.harnesses.claude import homes, install, log


class Claude:
    name = "claude"
    label = "Claude Code"
    longest_tool_result = 48_000
    longest_memory: int | None = 10_000
    shell_variable = "CLAUDE_CODE_SESSION_ID"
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
    rivals = staticmethod(install.rivals)
    rivals_in_project = staticmethod(install.rivals_in_project)
