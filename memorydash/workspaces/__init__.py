"""Finds a workspace or a session, and looks after its settings, pause and checkpoints."""
