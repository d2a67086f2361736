"""Doors for people: pages, forms and sign-in."""
