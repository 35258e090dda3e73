"""The Django project: settings, addresses, workers and the `agq` command."""
