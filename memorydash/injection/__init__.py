"""Notes and saved sessions, plus budgets, become the text that a session is given."""
