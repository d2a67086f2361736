"""Addresses, by area."""
