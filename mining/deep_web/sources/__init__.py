"""Real sources: an HTTP search endpoint, a database table, and a table in memory for a rehearsal."""
