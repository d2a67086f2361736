"""Saves sessions into their hub: at the end of a turn, on request, by import, or late."""
