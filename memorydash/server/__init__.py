"""The serving process: its address, its life, and who may talk to it."""
