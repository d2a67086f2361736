"""Removes a text from the hub, its history, the notes and our own copies."""
