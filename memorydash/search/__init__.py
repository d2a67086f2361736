"""The full-text index, a disposable cache, and the ranking on top of it."""
