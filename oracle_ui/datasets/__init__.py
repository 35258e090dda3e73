"""Uploaded tables with their columns, labels and members."""
