"""Merges a log with what a person has made of its saved file. Pure: no disk and no git."""
