"""Doors for the harness: hooks and tools."""
