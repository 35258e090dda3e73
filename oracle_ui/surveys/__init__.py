"""Surveys of sources that can only be searched."""
