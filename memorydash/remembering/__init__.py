"""Remembering: adding a note, replacing one, and suggesting rules."""
