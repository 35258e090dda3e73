"""Peculiar records, mined rules and patterns in sequences."""
