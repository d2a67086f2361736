"""Use cases: start a session, save, load, search, import, sync."""
