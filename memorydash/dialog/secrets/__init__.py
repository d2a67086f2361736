"""Where a text has secrets: by their shape, by the name beside them, or by their place in a command."""
