"""Shares a hub through its remote."""
