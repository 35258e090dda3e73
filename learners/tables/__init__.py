"""Reading tables and telling what their columns hold."""

from learners.tables.kinds import Kind, kind_of

__all__ = ["Kind", "kind_of"]
