"""What Claude Code and Codex share: both run a command at each event, and take tools over MCP."""
