"""Django's database backends, each with one change that must hold for every query."""
