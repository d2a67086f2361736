"""The serving process: its address, its background work, and who may talk to it."""
