"""A memory for DeepSeek Harness, Claude Code and Codex."""
