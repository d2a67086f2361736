"""One protocol for all harnesses, and a folder for each behind it."""
