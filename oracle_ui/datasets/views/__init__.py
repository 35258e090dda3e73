"""Pages for bringing a dataset in and for managing it."""
