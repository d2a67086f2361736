"""Codex: its transcripts, and how it is connected."""
